#include "fit/segments.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "fit/rule_search.h"

namespace druid::fit {
namespace {

// The search is on the product of two residuals: the outcome's and the population's. A segment then
// stands out only if both models fail in it together, which a fault in one alone does not cause.
class SegmentFinder {
 public:
  SegmentFinder(const Dataset& data, Loss loss, const FindingOptions& options, Runtime& runtime)
      : data_(data),
        options_(options),
        runtime_(runtime),
        log_alpha_(std::log(options.alpha)),
        first_(data.rows_of_group(0)),
        empty_(data, Target::outcome(data, loss), runtime),
        adjustment_(adjust(data, loss, runtime)),
        model_(std::move(adjustment_.full)),
        search_(data, {Reference::kOtherRows, std::max<std::size_t>(options.max_length, 1) - 1},
                runtime) {
    for (std::uint32_t c = 0; c < adjustment_.uses.size(); ++c) {
      if (adjustment_.uses[c] == Use::kSeparates) search_.set_aside(c);
    }
    result_.uses = adjustment_.uses;
    result_.findings.push_back(describe(std::vector<Condition>(), data_.all(),
                                        effects_in(data_.all(), adjustment_.outcome)));
  }

  Segments run() {
    result_.coverage.least_price = search_.least_price();
    result_.score_rules = score_rules(adjustment_, model_);
    result_.contributions = contributions(adjustment_, model_);
    for (double& part : result_.contributions) part = unscaled(part);
    const std::size_t most_rounds = 3 * options_.most_findings + 10;
    runtime_.begin_stage("Finding segments", options_.most_findings);
    for (std::size_t round = 0; options_.max_length > 0; ++round) {
      aim();
      std::optional<Rule> best = propose(round == 0);
      if (!best && search_.has_skipped_pairs()) best = propose(true);
      if (!best) break;
      if (round == most_rounds || !take(*best)) {
        result_.coverage.has_more = true;
        break;
      }
    }
    result_.coverage.crosses_all_pairs = search_.crosses_all_pairs();
    return std::move(result_);
  }

  Segments confirm(std::size_t n_given) {
    for (std::uint32_t column = 0; column < n_given; ++column) {
      if (data_[column].n_codes() < 2) continue;
      aim();
      Rule rule{{}, where_true(data_, column)};
      RowSet rows = data_.rows_of(rule.conditions());
      rule.gain = statistic(rows, data_.all());
      rule.price = std::log(as_double(n_given));
      if (!(log_p_adjusted(rule) < log_alpha_)) continue;
      result_.findings.push_back(describe(rule, rows, effects_in(rows, adjustment_.outcome)));
      absorb(std::move(rows));
    }
    return std::move(result_);
  }

 private:
  double unscaled(double value) const {
    return model_.target().loss() == Loss::kSquared ? value / model_.target().scale() : value;
  }

  // The populations' gap in all other rows and then in `rows`, which may be all of them.
  std::array<Effect, 2> effects_in(const RowSet& rows, const Model& model) const {
    const RowSet inside = RowSet(first_) &= rows;
    const RowSet outside = RowSet(first_) -= rows;
    const bool is_all = rows.count() == data_.size();
    const TermTest test(model, 0,
                        is_all ? std::vector<Feature>{{&inside}}
                               : std::vector<Feature>{{&rows}, {&outside}, {&inside}});
    const std::vector<Estimate> estimates = test.estimates(is_all ? 1 : 2);
    const auto effect = [&](Estimate found) {
      return Effect{{unscaled(found.value), unscaled(found.error), found.degrees}};
    };
    std::array<Effect, 2> effects{is_all ? Effect() : effect(estimates.front()),
                                  effect(estimates.back())};
    // Where one population has no events, only the likelihood ratio says anything.
    constexpr double kEndless = 8;
    const bool is_endless =
        model.target().loss() != Loss::kSquared && !(std::abs(estimates.back().value) < kEndless);
    if (is_endless) effects.back().log_p = log_chi_squared_tail(test.statistic());
    return effects;
  }

  void aim() {
    const Model& population = adjustment_.population;
    contrasts_.resize(model_.n_cells());
    for (std::size_t c = 0; c < contrasts_.size(); ++c) {
      const Row row = model_.example(c);
      contrasts_[c] = static_cast<float>(population.target()(row, 0) -
                                         population.glm(0).mean(population.cell(row)));
    }
    model_.find_robust_slopes(&contrasts_, slopes_);
    search_.aim(slopes_, Gain::quadratic(0));
  }

  // Whether the gap in `rows` differs from that in the rest of `around`.
  double statistic(const RowSet& rows, const RowSet& around) const {
    std::vector<Feature> features{{&data_.all(), &contrasts_}};
    if (&around != &data_.all())
      features.insert(features.end(), {{&around}, {&around, &contrasts_}});
    features.insert(features.end(), {{&rows}, {&rows, &contrasts_}});
    return TermTest(model_, 0, features).statistic();
  }

  Rule test(Rule rule) const {
    rule.gain = statistic(data_.rows_of(rule.conditions()), data_.all());
    rule.price = search_.price(rule);
    return rule;
  }

  static double log_p_adjusted(const Rule& rule) {
    return log_chi_squared_tail(rule.gain) + rule.price;
  }

  std::optional<Rule> propose(bool thorough) {
    // The search does not allow for what the model holds, so its gains can be this far under.
    constexpr double kLeeway = 1.4;
    const std::vector<Rule> found = search_.find(thorough);
    std::optional<Rule> best;
    for (const Rule& rule :
         shortlist(found, data_.n_clusters() > 0 || data_.is_weighted() ? 6 : 2)) {
      if (log_chi_squared_tail(kLeeway * rule.gain) + rule.price > log_alpha_) continue;
      if (best && rule.merit_with(kLeeway * rule.gain) < best->merit()) continue;
      Rule tested = test(rule);
      const bool is_better = !best || tested.merit() > best->merit() + 1e-6;
      if (log_p_adjusted(tested) < log_alpha_ && is_better) best = std::move(tested);
    }
    return best;
  }

  // Drops the conditions that do not change the gap, and gives the p-value of the weakest one left.
  double simplify(Rule& rule) const {
    const RowSet rows = data_.rows_of(rule.conditions());
    double weakest = NAN;
    for (std::size_t i = 0; i <= rule.body.size() && !rule.body.empty(); ++i) {
      Rule shorter = rule.without_any(i);
      const double log_p =
          log_chi_squared_tail(statistic(rows, data_.rows_of(shorter.conditions())));
      weakest = std::fmax(weakest, log_p);
      if (log_p < log_alpha_) continue;
      shorter = test(search_.refine(shorter));
      if (log_p_adjusted(shorter) < log_alpha_) return simplify(rule = std::move(shorter));
    }
    return weakest;
  }

  Segment describe(std::vector<Condition> body, const RowSet& rows,
                   const std::array<Effect, 2>& adjusted) const {
    return {std::move(body), effects_in(rows, empty_).back(), adjusted.back(), adjusted.front()};
  }

  Segment describe(const Rule& rule, const RowSet& rows,
                   const std::array<Effect, 2>& adjusted) const {
    Segment segment = describe(rule.conditions(), rows, adjusted);
    segment.log_p_adjusted = log_p_adjusted(rule);
    segment.price = rule.price;
    return segment;
  }

  // One condition and its other side are one finding. It is told by a small side, or else by the
  // side with the larger gap.
  Segment better_side(Rule& rule, RowSet& rows) const {
    std::array<Effect, 2> effects = effects_in(rows, adjustment_.outcome);
    const Predictor& predictor = data_[rule.head.condition.column];
    const Condition other = other_side(rule.head.condition, predictor);
    if (rule.body.empty() && is_offered(other, predictor) &&
        data_.rows_of(other).count() + rows.count() == data_.size()) {
      double mass = 0;
      rows.for_each([&](Row row) { mass += data_.mass(row); });
      constexpr double kSmall = 0.2;
      const double share = mass / data_.total_mass();
      const bool is_smaller =
          std::abs(effects[1].estimate.value) < std::abs(effects[0].estimate.value);
      if (share > 1 - kSmall || (share >= kSmall && is_smaller)) {
        rule.head.condition = other;
        rows = data_.rows_of(other);
        std::swap(effects[0], effects[1]);
      }
    }
    return describe(rule, rows, effects);
  }

  // The same columns tell a new fact only about other labels.
  bool is_repeated(const Rule& rule, const RowSet& rows) const {
    const std::vector<std::uint32_t> columns = rule.columns();
    const bool has_labels = std::any_of(columns.begin(), columns.end(),
                                        [&](std::uint32_t c) { return !data_[c].role().ordered; });
    return std::any_of(told_.begin(), told_.end(), [&](const auto& told) {
      return are_alike(told.second, rows) ||
             (told.first == columns && (!has_labels || told.second.count_common(rows) > 0));
    });
  }

  bool take(Rule rule) {
    const double log_p_body = simplify(rule);
    RowSet rows = data_.rows_of(rule.conditions());
    if (!(log_p_body >= log_alpha_) && !is_repeated(rule, rows)) {
      if (result_.findings.size() >= options_.most_findings) return false;
      result_.findings.push_back(better_side(rule, rows));
      result_.findings.back().log_p_body = rule.body.empty() ? log_p_adjusted(rule) : log_p_body;
      told_.emplace_back(rule.columns(), rows);
      runtime_.advance(1);
    }
    absorb(std::move(rows));
    return true;
  }

  void absorb(RowSet rows) {
    model_.add(Term::indicator(rows, kAdjustmentRidge));
    model_.add(Term::indicator(rows &= first_, kAdjustmentRidge));
    model_.fit_all();
  }

  const Dataset& data_;
  FindingOptions options_;
  Runtime& runtime_;
  double log_alpha_;
  RowSet first_;
  const Model empty_;
  Adjustment adjustment_;
  Model model_;
  RuleSearch search_;
  std::vector<float> contrasts_;  // The population's residual in each of the model's cells.
  std::vector<Slope> slopes_;
  std::vector<std::pair<std::vector<std::uint32_t>, RowSet>> told_;
  Segments result_;
};

}  // namespace

Segments find_segments(const Dataset& data, Loss loss, const FindingOptions& options,
                       Runtime& runtime) {
  return SegmentFinder(data, loss, options, runtime).run();
}

Segments confirm_segments(const Dataset& data, Loss loss, std::size_t n_given, double alpha,
                          Runtime& runtime) {
  return SegmentFinder(data, loss, {n_given, 0, alpha}, runtime).confirm(n_given);
}

}  // namespace druid::fit
