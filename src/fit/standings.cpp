#include "fit/standings.h"

#include <cmath>

#include "fit/gap_test.h"

namespace druid::fit {

Standings::Standings(const Dataset& data, double alpha)
    : data_(data), log_alpha_(std::log(alpha)), tracks_(data.predictors().size()) {}

void Standings::start(const std::vector<Rule>& rules, std::size_t output) {
  for (const Rule& rule : rules) {
    Track& track = tracks_[rule.head.condition.column];
    if (!rule.body.empty() || rule.merit() <= track.alone.merit()) continue;
    track.alone = rule;
    track.output = output;
    track.gain = rule.gain;
  }
}

void Standings::update(const std::vector<RuleSearch>& searches, const Target& target,
                       std::optional<std::size_t> finding) {
  for (Track& track : tracks_) {
    if (!track.alone.exists()) continue;
    const Condition& head = track.alone.head.condition;
    const std::vector<Sums>& tally = searches[track.output].tally(head.column);
    const std::size_t end = tally.size() - (asks_if_missing(head, data_[head.column]) ? 0 : 1);
    Sums hits;
    Sums misses;
    for (Level code = 0; code < end; ++code) (holds_at(head, code) ? hits : misses) += tally[code];
    const double gain = Gain::likelihood_ratio(target.mean(track.output))(hits, misses);
    if (finding && track.gain - gain > track.largest_drop &&
        track.result.standing < Standing::kHidden) {
      track.largest_drop = track.gain - gain;
      track.result.finding = finding;
    }
    track.gain = gain;
  }
}

void Standings::mark(std::uint32_t column, Standing standing, std::optional<std::size_t> finding) {
  if (standing > tracks_[column].result.standing) tracks_[column].result = {standing, finding};
}

std::vector<ColumnStanding> Standings::finish(const Model& empty, const Model& full) const {
  std::vector<ColumnStanding> standings;
  for (const Track& track : tracks_) {
    ColumnStanding& result = standings.emplace_back(track.result);
    if (result.standing >= Standing::kHidden) continue;
    const double bar = log_alpha_ - track.alone.price;
    // With several populations, the one that stands out most has only part of the evidence.
    const double leeway = as_double(empty.target().n_outputs());
    const auto differs_given = [&](const Model& model, double gain) {
      if (!(log_chi_squared_tail(leeway * gain) < bar)) return false;
      constexpr double kClear = 4;
      if (!needs_sandwich(model) && log_chi_squared_tail(gain) < kClear * bar) return true;
      const RuleRows rows(data_, track.alone);
      return exact_gap(model, {{&rows.cases}, {&rows.hits}}).log_p < bar;
    };
    if (!differs_given(empty, track.alone.gain)) {
      result = {};
    } else if (differs_given(full, track.gain)) {
      result = {Standing::kRemains, {}};
    } else if (2 * track.gain > track.alone.gain || !result.finding) {
      result = {Standing::kWeak, {}};
    } else {
      result.standing = Standing::kAccountedFor;
    }
  }
  return standings;
}

}  // namespace druid::fit
