#include <iterator>
#include <optional>
#include <utility>

#include "learn/information.h"
#include "learn/learners.h"

namespace druid::learn {
namespace {

// Judges rules for `target` or, without one, for whichever class they cover most (see grow.h).
template <typename Width>
class Cn2Judge {
 public:
  Cn2Judge(const TrainingSet& data, const Cn2Options& options, Width width,
           std::optional<Label> target)
      : options_(options), width_(width), target_(target), totals_(data.class_weights(data.all())) {
    const double cases = sum_of(totals_.data(), width_);
    for (const double total : totals_) {
      ms_.push_back(m_for_class(total));
      priors_.push_back(total / cases);
    }
  }

  Width width() const { return width_; }
  Label label(const double* counts) const { return target_ ? *target_ : majority(counts, width_); }
  static bool is_relative() { return false; }

  Score score(const double* counts, const double* /*parent*/ = nullptr, Score /*bar*/ = {}) const {
    const Coverage rule = coverage(counts);
    if (rule.hits < options_.min_hits) return {};
    if (by_entropy()) return {-n_log_n().label_bits(counts, width_) / rule.cases, rule.cases};
    return {estimate(rule, label(counts)), rule.cases};
  }

  bool accepts(const double* counts) const {
    if (target_ && coverage(counts).accuracy() <= coverage(totals_.data()).accuracy()) return false;
    return likelihood_ratio(counts, totals_.data(), width_) >= options_.min_statistic;
  }

  Ceiling ceiling(const double* sure, const double* maybe, const double* /*parent*/) const {
    const double cases = sum_of(sure, width_);
    double quality = 0;
    double refined = 0;
    for (std::size_t k = 0; k < width_ && !by_entropy(); ++k) {
      if (target_.value_or(k) != k) continue;
      const Coverage best{cases + maybe[k], sure[k] + maybe[k]};
      quality = std::max(quality, estimate(best, k));
      refined = std::max(refined, estimate({best.hits, best.hits}, k));
    }
    return {quality, true, refined};
  }

  // At best, a refinement keeps all the hits and nothing else.
  bool could_beat(const double* counts, Score best) const {
    const Coverage rule = coverage(counts);
    const double ideal = estimate({rule.hits, rule.hits}, label(counts));
    return rule.errors() > 0 && Score{by_entropy() ? 0 : ideal, rule.hits} > best;
  }

 private:
  bool by_entropy() const { return options_.measure == Cn2Measure::kEntropy; }

  double estimate(Coverage rule, std::size_t label) const {
    if (options_.measure == Cn2Measure::kLaplace) return laplace(rule, static_cast<double>(width_));
    return m_estimate(rule, ms_[label], priors_[label]);
  }

  Coverage coverage(const double* counts) const {
    return {sum_of(counts, width_), counts[label(counts)]};
  }

  Cn2Options options_;
  Width width_;
  std::optional<Label> target_;
  std::vector<double> totals_;
  std::vector<double> ms_;
  std::vector<double> priors_;
};

// With a target, only the covered rows of that class are removed, so each rule stands on its own.
std::vector<Rule> find_rules(const TrainingSet& data, const Cn2Options& options,
                             std::optional<Label> target, RowSet& rows, Runtime& runtime) {
  return with_width(data.n_classes(), [&](auto width) {
    const Cn2Judge judge(data, options, width, target);
    Grower grower(data, data.classes(), options.limits, runtime);
    std::vector<Rule> rules;
    // A rule of a list must do better than ending the list there.
    const auto bar = [&] {
      return target ? Score() : judge.score(data.class_weights(rows).data());
    };
    while (std::optional<Body> body = grower.grow({}, rows, judge, bar())) {
      RowSet covered = data.rows_of(*body) &= rows;
      if (target) covered &= data.rows_of(*target);
      rules.push_back({std::move(*body), data.commonest_class(covered)});
      runtime.advance(covered.count());
      rows -= covered;
    }
    return rules;
  });
}

}  // namespace

RuleList cn2(const TrainingSet& data, const Cn2Options& options, Runtime& runtime) {
  runtime.begin_stage("Learning rules", data.n_rows());
  RuleList list;
  if (options.ordered) {
    RowSet rows = data.all();
    list.rules = find_rules(data, options, std::nullopt, rows, runtime);
    list.default_label = data.commonest_class(rows);
    return list;
  }
  std::vector<std::vector<Rule>> by_class(data.n_classes());
  const auto cost = 100 * static_cast<double>(data.n_rows() * data.n_columns());
  runtime.for_each(by_class.size(), cost, [&](std::size_t label, unsigned /*worker*/) {
    RowSet rows = data.all();
    by_class[label] = find_rules(data, options, static_cast<Label>(label), rows, runtime);
  });
  for (std::vector<Rule>& rules : by_class) {
    std::move(rules.begin(), rules.end(), std::back_inserter(list.rules));
  }
  return list;
}

}  // namespace druid::learn
