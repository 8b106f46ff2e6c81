#include "fit/ensemble.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>

#include "fit/findings.h"
#include "fit/rule_search.h"

namespace druid::fit {
namespace {

double knob(const char* name, double usual) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : usual;
}

class EnsembleFitter {
 public:
  EnsembleFitter(const Dataset& data, const Target& target, std::size_t most_rules,
                 std::size_t max_length, Runtime& runtime)
      : data_(data),
        most_rules_(most_rules),
        runtime_(runtime),
        model_(data, target, runtime),
        hopes_(target.n_outputs(), kNotOffered) {
    SearchPlan plan{Reference::kOtherRows, max_length - 1};
    plan.effort = knob("EFFORT", 0.03);
    plan.length_price = knob("LENGTH", 0);
    for (std::size_t k = 0; k < n_outputs(); ++k) searches_.emplace_back(data, plan, runtime);
  }

  Ensemble run() {
    runtime_.begin_stage("Fitting rules", 2 * most_rules_);
    const auto n_spare = static_cast<std::size_t>(
        n_outputs() == 1 ? knob("SPARE", 0.3) * as_double(most_rules_) : 0);
    grow(most_rules_ + n_spare);
    if (n_outputs() == 1) {
      revise();
      while (rules_.size() > most_rules_) drop(weakest());
      if (knob("REVISE2", 1) > 0) revise();
    }
    shrink();
    return result();
  }

 private:
  const double kAllowance = knob("ALLOW", 2);
  const double kPriorSpread = knob("SPREAD", 1);

  std::size_t n_outputs() const { return model_.target().n_outputs(); }
  double ridge() const { return dispersion_ / (kPriorSpread * kPriorSpread); }

  void aim(std::size_t output) {
    model_.fit(output, 0.05 * dispersion_);
    dispersion_ = model_.dispersion();
    model_.find_slopes(output, slopes_);
    if (dispersion_ != 1) {
      const auto scale = static_cast<float>(1 / dispersion_);
      for (Slope& slope : slopes_) slope = {slope.gradient * scale, slope.curvature * scale};
    }
    searches_[output].aim(slopes_, Gain::quadratic(ridge() / dispersion_));
  }

  // The gain that is left once the other rules' weights have moved.
  void project(Rule& rule, std::size_t output) const {
    const RowSet rows = data_.rows_of(rule.conditions());
    rule.gain = std::abs(TermTest(model_, output, {{&rows}}).signed_score(ridge())) / dispersion_;
  }

  Rule propose(std::size_t output) {
    aim(output);
    std::vector<Rule> rules =
        shortlist(searches_[output].find(false), n_outputs() == 1 ? knob("SHORT", 4) : 2);
    runtime_.for_each(rules.size(), 4 * as_double(rules.size() * data_.size()),
                      [&](std::size_t r, unsigned /*worker*/) { project(rules[r], output); });
    sort_by_merit(rules);
    if (rules_.empty()) {
      const auto is_real = [&](const Rule& rule) {
        return log_p_alone(rule, output) < std::log(knob("GATE", 0.15) / as_double(n_outputs()));
      };
      has_signal_ = has_signal_ || std::any_of(rules.begin(), rules.end(), is_real);
    }
    return rules.empty() ? Rule() : rules.front();
  }

  double log_p_alone(const Rule& rule, std::size_t output) const {
    if (rule.merit() < -8) return 0;
    const RowSet rows = data_.rows_of(rule.conditions());
    return log_chi_squared_tail(TermTest(model_, output, {{&rows}}).statistic()) + rule.price;
  }

  void add(Rule rule, std::size_t output, double start) {
    Term term = Term::indicator(data_.rows_of(rule.conditions()), ridge());
    if (n_outputs() > 1) term.output = output;
    model_.add(std::move(term), start);
    rules_.emplace_back(std::move(rule), output);
  }

  void drop(std::size_t r) {
    model_.remove(r);
    rules_.erase(rules_.begin() + static_cast<std::ptrdiff_t>(r));
  }

  // With several classes, each waits with the merit of its last rule until that is the highest.
  void grow(std::size_t most) {
    std::vector<Rule> waiting(n_outputs());
    for (std::size_t k = 0; k < n_outputs(); ++k) hopes_[k] = (waiting[k] = propose(k)).merit();
    std::vector<bool> is_fresh(n_outputs(), true);
    while (has_signal_ && rules_.size() < most) {
      const std::size_t k = std::max_element(hopes_.begin(), hopes_.end()) - hopes_.begin();
      if (hopes_[k] < -kAllowance) break;
      if (!is_fresh[k]) {
        aim(k);
        project(waiting[k], k);
        const bool has_faded = waiting[k].merit() < hopes_[k] - 0.2 * std::abs(hopes_[k]);
        if (has_faded) waiting[k] = propose(k);
        hopes_[k] = waiting[k].merit();
        is_fresh[k] = true;
        continue;
      }
      add(std::move(waiting[k]), k, 0);
      runtime_.advance(1);
      if (rules_.size() == most) break;
      std::fill(is_fresh.begin(), is_fresh.end(), false);
      hopes_[k] = (waiting[k] = propose(k)).merit();
      is_fresh[k] = true;
    }
  }

  // A rule was chosen before those after it. Each in turn is taken out, and comes back with the
  // conditions that are now best, or not at all.
  void revise() {
    for (std::size_t n_left = rules_.size(); n_left > 0; --n_left) {
      Rule rule = rules_.front().first;
      const double weight = model_.weights(0, 0).front();
      drop(0);
      aim(0);
      std::vector<Rule> variants{rule};
      rule.gain = 0;
      variants.push_back(searches_[0].refine(rule));
      for (std::size_t i = 0; i <= rule.body.size() && !rule.body.empty(); ++i) {
        variants.push_back(searches_[0].refine(rule.without_any(i)));
      }
      runtime_.for_each(variants.size(), 4 * as_double(variants.size() * data_.size()),
                        [&](std::size_t v, unsigned) {
                          variants[v].price = searches_[0].price(variants[v]);
                          project(variants[v], 0);
                        });
      sort_by_merit(variants);
      const bool is_unchanged = is_same(variants.front().conditions(), rule.conditions());
      if (variants.front().merit() >= -kAllowance - knob("KEEP", 1) || rules_.empty())
        add(variants.front(), 0, is_unchanged ? weight : 0);
      runtime_.advance(1);
    }
  }

  // Wald's statistic of each rule's weight, and its variance.
  std::pair<double, double> wald(std::size_t r) const {
    const std::size_t output = rules_[r].second;
    const auto has_output = [&](const auto& rule) { return rule.second == output; };
    const std::size_t place =
        1 +
        std::count_if(rules_.begin(), rules_.begin() + static_cast<std::ptrdiff_t>(r), has_output);
    const Glm& glm = model_.glm(output);
    std::vector<double> unit(glm.coefficients.size());
    unit[place] = 1;
    const double variance = glm.solve(unit)[place] * dispersion_;
    return {std::pow(glm.coefficients[place], 2) / variance, variance};
  }

  std::size_t weakest() {
    model_.fit_all();
    std::vector<double> merits;
    for (std::size_t r = 0; r < rules_.size(); ++r)
      merits.push_back(wald(r).first / 2 - rules_[r].first.price);
    return std::min_element(merits.begin(), merits.end()) - merits.begin();
  }

  // A rule that was picked from many owes part of its weight to luck: about its price, in log
  // likelihood. Each gets the ridge that takes that part away.
  void shrink() {
    model_.fit_all(0.01 * dispersion_);
    std::vector<double> ridges;
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      const auto [statistic, variance] = wald(r);
      const double luck =
          std::min(knob("LUCK", 0.6) * rules_[r].first.price / statistic, knob("MOSTLUCK", 0.6));
      ridges.push_back(knob("KEEPR", 1) * model_.term(r).ridge +
                       dispersion_ * luck / (1 - luck) / variance);
    }
    for (std::size_t r = 0; r < rules_.size(); ++r) model_.set_ridge(r, ridges[r]);
    model_.fit_all(1e-3 * dispersion_);
  }

  Ensemble result() const {
    const double scale = model_.target().scale();
    Ensemble ensemble;
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      const auto& [rule, output] = rules_[r];
      ensemble.rules.push_back(
          {rule.conditions(), output, model_.weights(r, output).front() / scale});
    }
    for (std::size_t k = 0; k < n_outputs(); ++k)
      ensemble.intercepts.push_back(model_.intercept(k) / scale);
    return ensemble;
  }

  const Dataset& data_;
  std::size_t most_rules_;
  Runtime& runtime_;
  Model model_;
  std::vector<RuleSearch> searches_;
  std::vector<Slope> slopes_;
  std::vector<double> hopes_;
  std::vector<std::pair<Rule, std::size_t>>
      rules_;  // With their outputs, as the model's terms are.
  double dispersion_ = 1;
  bool has_signal_ = false;
};

}  // namespace

Ensemble fit_ensemble(const Dataset& data, const Target& target, std::size_t most_rules,
                      std::size_t max_length, Runtime& runtime) {
  return EnsembleFitter(data, target, most_rules, max_length, runtime).run();
}

}  // namespace druid::fit
