#include "fit/ensemble.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fit/findings.h"
#include "fit/rule_search.h"

namespace druid::fit {
namespace {

// These were chosen by cross-validation; bench/README.md names the data sets.
//
// A score gains from rules that are not significant one by one, so a rule may fall this far short
// of its price. The price still grows with the columns, which keeps wide tables from fitting noise.
constexpr double kAllowance = 9;
// With few columns a price is under the allowance, and a rule must still do something.
constexpr double kLeastGain = 1.5;
// Chance finds an interaction far more easily than the data hold one.
constexpr double kLengthPrice = 4;
// Weights have a Cauchy prior of this scale, in log odds or in mean deviations of the outcome. It
// steadies the weak rules, and leaves a decisive one its full weight.
constexpr double kWeightSpread = 1;
// How much of a rule's price is taken off its statistic as luck, and the most that a weight
// shrinks.
constexpr double kLuck = 0.4;
constexpr double kMostShrinkage = 0.7;
// The level at which some rule must be significant for there to be any.
constexpr double kSignalAlpha = 0.08;

class EnsembleFitter {
 public:
  EnsembleFitter(const Dataset& data, const Target& target, std::size_t max_length,
                 Runtime& runtime)
      : data_(data), runtime_(runtime), model_(data, target, runtime) {
    SearchPlan plan{Reference::kOtherRows, max_length - 1, kLengthPrice};
    // No thorough search ends it, so it crosses more pairs as it goes, but fewer of very many.
    plan.least_pair_budget = 2e7;
    plan.effort = 0.1;
    for (std::size_t k = 0; k < n_outputs(); ++k) searches_.emplace_back(data, plan, runtime);
  }

  Ensemble run(std::size_t most_rules) {
    runtime_.begin_stage("Fitting rules", n_outputs() == 1 ? 2 * most_rules : most_rules);
    grow(most_rules);
    if (n_outputs() == 1) revise();
    shrink();
    return result();
  }

 private:
  std::size_t n_outputs() const { return model_.target().n_outputs(); }
  // The ridge that pulls on a weight as hard as the prior does.
  double ridge(double weight = 0) const {
    return 2 * dispersion_ / (kWeightSpread * kWeightSpread + weight * weight);
  }
  double weight(std::size_t r) const { return model_.weights(r, rules_[r].second).front(); }

  void aim(std::size_t output) {
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      if (rules_[r].second == output) model_.set_ridge(r, ridge(weight(r)));
    }
    model_.fit(output, 0.05 * dispersion_);
    dispersion_ = model_.dispersion();
    model_.find_slopes(output, slopes_, 1 / dispersion_);
    searches_[output].aim(slopes_, Gain::quadratic(ridge() / dispersion_));
  }

  // Whether a rule already has these rows, or all the others.
  bool is_taken(const RowSet& rows, std::size_t output) const {
    const std::size_t size = rows.count();
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      if (rules_[r].second != output) continue;
      const RowSet& taken = *model_.term(r).rows;
      const std::size_t n_differing = size + taken.count() - 2 * rows.count_common(taken);
      if (n_differing == 0 || n_differing == data_.size()) return true;
    }
    return false;
  }

  // Gives each rule the gain that is left once the other rules' weights have moved, and returns the
  // best.
  Rule best_of(std::vector<Rule> rules, std::size_t output) const {
    runtime_.for_each(rules.size(), 4 * as_double(rules.size() * data_.size()),
                      [&](std::size_t r, unsigned /*worker*/) {
                        const RowSet rows = data_.rows_of(rules[r].conditions());
                        // A copy would gain by halving the ridge.
                        if (is_taken(rows, output)) return void(rules[r] = Rule());
                        rules[r].gain =
                            std::abs(TermTest(model_, output, {{&rows}}).signed_score(ridge())) /
                            dispersion_;
                        rules[r].price = searches_[output].price(rules[r]);
                        if (rules[r].gain < kLeastGain) rules[r] = Rule();
                      });
    sort_by_merit(rules);
    return rules.empty() ? Rule() : rules.front();
  }

  bool is_signal(const Rule& rule, std::size_t output) const {
    const RowSet rows = data_.rows_of(rule.conditions());
    const double log_p = log_chi_squared_tail(TermTest(model_, output, {{&rows}}).statistic());
    const double price = rule.price - kLengthPrice * as_double(rule.body.size());
    return log_p + price < std::log(kSignalAlpha / as_double(n_outputs()));
  }

  Rule propose(std::size_t output) {
    aim(output);
    std::vector<Rule> rules =
        shortlist(searches_[output].find(rules_.empty()), n_outputs() == 1 ? 4 : 2);
    const auto shows_signal = [&](const Rule& rule) { return is_signal(rule, output); };
    has_signal_ = has_signal_ || std::any_of(rules.begin(), rules.end(), shows_signal);
    return best_of(std::move(rules), output);
  }

  void add(Rule rule, std::size_t output, double start = 0) {
    Term term = Term::indicator(data_.rows_of(rule.conditions()), ridge());
    if (n_outputs() > 1) term.output = output;
    model_.add(std::move(term), start);
    rules_.emplace_back(std::move(rule), output);
  }

  // Each output has its best rule waiting. Another output's rules can make that stale, so the
  // leader is weighed again, and sought again if it has faded, before it is taken.
  void grow(std::size_t most) {
    std::vector<Rule> waiting(n_outputs());
    for (std::size_t k = 0; k < n_outputs(); ++k) waiting[k] = propose(k);
    std::vector<bool> is_fresh(n_outputs(), true);
    const auto is_worse = [](const Rule& a, const Rule& b) { return a.merit() < b.merit(); };
    while (has_signal_ && rules_.size() < most) {
      const std::size_t k =
          std::max_element(waiting.begin(), waiting.end(), is_worse) - waiting.begin();
      const double merit = waiting[k].merit();
      if (merit < -kAllowance) break;
      if (is_fresh[k]) {
        add(waiting[k], k);
        runtime_.advance(1);
        std::fill(is_fresh.begin(), is_fresh.end(), false);
        if (rules_.size() < most) waiting[k] = propose(k);
      } else {
        constexpr double kFaded = 0.8;
        const double gain = waiting[k].gain;
        aim(k);
        waiting[k] = best_of({waiting[k]}, k);
        if (waiting[k].gain < kFaded * gain) waiting[k] = propose(k);
      }
      is_fresh[k] = true;
    }
  }

  // A rule was chosen before those after it. Each in turn is taken out, and comes back with the
  // conditions that are now best, or not at all.
  void revise() {
    for (std::size_t n_left = rules_.size(); n_left > 0; --n_left) {
      Rule rule = rules_.front().first;
      const double before = weight(0);
      model_.remove(0);
      rules_.erase(rules_.begin());
      aim(0);
      rule.gain = 0;
      std::vector<Rule> variants{rule, searches_[0].refine(rule)};
      for (std::size_t i = 0; i <= rule.body.size() && !rule.body.empty(); ++i) {
        variants.push_back(searches_[0].refine(rule.without_any(i)));
      }
      Rule best = best_of(std::move(variants), 0);
      const double start = is_same(best.conditions(), rule.conditions()) ? before : 0;
      if (best.merit() >= -kAllowance - 1 || (rules_.empty() && best.exists()))
        add(std::move(best), 0, start);
      runtime_.advance(1);
    }
  }

  // A rule that was picked from many owes part of its weight to luck. Each gets the ridge that
  // takes that part away, in the place of most of the ridge that steadied the search.
  void shrink() {
    constexpr double kRidgeKept = 0.3;
    for (std::size_t r = 0; r < rules_.size(); ++r) model_.set_ridge(r, ridge(weight(r)));
    model_.fit_all(0.05 * dispersion_);
    std::vector<std::size_t> places(n_outputs());
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      const auto& [rule, output] = rules_[r];
      const Glm& glm = model_.glm(output);
      const std::size_t place = ++places[output];
      std::vector<double> unit(glm.coefficients.size());
      unit[place] = 1;
      const double information = 1 / glm.solve(std::move(unit))[place];
      const double statistic = std::pow(glm.coefficients[place], 2) * information / dispersion_;
      const double luck = std::min(kLuck * rule.price / statistic, kMostShrinkage);
      model_.set_ridge(r, kRidgeKept * ridge(weight(r)) + information * luck / (1 - luck));
    }
    model_.fit_all(5e-3 * dispersion_);
  }

  // Those that move the scores most come first.
  Ensemble result() const {
    const double scale = model_.target().scale();
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      double mass = 0;
      model_.term(r).rows->for_each([&](Row row) { mass += data_.mass(row); });
      order.emplace_back(-weight(r) * weight(r) * mass * (data_.total_mass() - mass), r);
    }
    std::sort(order.begin(), order.end());
    Ensemble ensemble;
    for (const auto& [spread, r] : order) {
      const auto& [rule, output] = rules_[r];
      ensemble.rules.push_back({rule.conditions(), output, weight(r) / scale});
    }
    for (std::size_t k = 0; k < n_outputs(); ++k)
      ensemble.intercepts.push_back(model_.intercept(k) / scale);
    return ensemble;
  }

  const Dataset& data_;
  Runtime& runtime_;
  Model model_;
  std::vector<RuleSearch> searches_;
  std::vector<Slope> slopes_;
  std::vector<std::pair<Rule, std::size_t>>
      rules_;  // With their outputs, as the model's terms are.
  double dispersion_ = 1;
  bool has_signal_ = false;
};

}  // namespace

Ensemble fit_ensemble(const Dataset& data, const Target& target, std::size_t most_rules,
                      std::size_t max_length, Runtime& runtime) {
  return EnsembleFitter(data, target, max_length, runtime).run(most_rules);
}

}  // namespace druid::fit
