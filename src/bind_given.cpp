// Bindings for rules that are given: evaluate_rules() and distinct_rules().
#include <cmath>

#include "bind_search.h"
#include "mine/folding.h"

namespace {

using druid::wrap_each;
using Rcpp::_;

// The conjunctions are every body, then every head, then what makes each head unknown.
std::vector<druid::GivenRule> as_given(const druid::CompiledRules& compiled) {
  const std::size_t n_rules = compiled.rules.size() / 3;
  std::vector<druid::GivenRule> rules;
  for (std::size_t r = 0; r < n_rules; ++r) {
    const druid::Conjunction& unknown = compiled.rules[2 * n_rules + r];
    rules.push_back({compiled.rules[r], compiled.rules[n_rules + r].at(0),
                     unknown.empty() ? druid::kNoItem : unknown[0]});
    // Between equally needless conditions, the order of their mention must not decide.
    std::sort(rules[r].body.begin(), rules[r].body.end(), [&](druid::Item a, druid::Item b) {
      return compiled.conditions[a].column < compiled.conditions[b].column;
    });
  }
  return rules;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_evaluate_rules(const Rcpp::List& compiled, double n_tests, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::CompiledRules given = druid::as_compiled(compiled);
  const std::vector<druid::GivenRule> rules = as_given(given);
  const druid::GivenCounts counts(given, rules, runtime);
  return Rcpp::List::create(
      _["evidence"] = druid::wrap_evidence(counts.weigh(n_tests, runtime)),
      _["length"] = wrap_each<INTSXP>(rules, [](auto& rule) { return rule.body.size(); }));
}

// The bodies without their needless conditions.
// [[Rcpp::export(rng = false)]]
SEXP cpp_shorten_rules(const Rcpp::List& compiled, double alpha, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  druid::CompiledRules given = druid::as_compiled(compiled);
  std::vector<druid::GivenRule> rules = as_given(given);
  druid::drop_needless_conditions(given, rules, std::log(alpha), runtime);
  given.rules.clear();
  for (const druid::GivenRule& rule : rules) given.rules.push_back(rule.body);
  return druid::wrap_conjunctions(given);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_fold_overlaps(const Rcpp::List& hits, const std::vector<int>& heads,
                       const Rcpp::NumericVector& sizes, double overlap, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<druid::Fold> folds = druid::fold_overlaps(
      druid::as_compiled(hits), heads, druid::as_counts(sizes), overlap, runtime);
  return Rcpp::List::create(
      _["into"] = wrap_each<INTSXP>(folds, [](auto& fold) { return fold.into + 1; }),
      _["is_narrower"] = wrap_each<LGLSXP>(folds, [](auto& fold) { return fold.is_narrower; }));
}
