// Bindings for rules that are given: evaluate_rules() and distinct_rules().
#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "bind_search.h"
#include "mine/folding.h"

namespace {

using druid::wrap_each;
using Rcpp::_;

// From `with_given()` in R/rule-source.R, whose conjunctions are every body, then every head, then
// what makes each head unknown. Most are repeats, and are compiled once.
struct BoundRules {
  explicit BoundRules(const Rcpp::List& given) {
    const Rcpp::IntegerVector terms = given["item"];
    const Rcpp::IntegerVector lengths = given["length"];
    std::vector<int> distinct_terms;
    std::vector<int> distinct_lengths;
    std::unordered_map<std::string_view, std::size_t> known;
    std::vector<std::size_t> places;
    const int* own = terms.begin();
    for (const int length : lengths) {
      const std::string_view bytes(reinterpret_cast<const char*>(own), length * sizeof(int));
      const auto [place, is_new] = known.try_emplace(bytes, known.size());
      if (is_new) {
        distinct_terms.insert(distinct_terms.end(), own, own + length);
        distinct_lengths.push_back(length);
      }
      places.push_back(place->second);
      own += length;
    }
    Rcpp::List distinct = Rf_shallow_duplicate(given);
    distinct["item"] = distinct_terms;
    distinct["length"] = distinct_lengths;
    compiled = druid::as_compiled(distinct);

    // Between equally needless conditions, the order of their mention must not decide.
    for (druid::Conjunction& items : compiled.rules) {
      std::sort(items.begin(), items.end(), [&](druid::Item a, druid::Item b) {
        return compiled.conditions[a].column < compiled.conditions[b].column;
      });
    }
    const std::size_t n_rules = places.size() / 3;
    rules.reserve(n_rules);
    for (std::size_t r = 0; r < n_rules; ++r) {
      const druid::Conjunction& unknown = compiled.rules[places[2 * n_rules + r]];
      rules.push_back({compiled.rules[places[r]], compiled.rules[places[n_rules + r]].at(0),
                       unknown.empty() ? druid::kNoItem : unknown[0]});
    }
  }

  druid::CompiledRules compiled;
  std::vector<druid::GivenRule> rules;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_evaluate_rules(const Rcpp::List& compiled, const std::vector<double>& corrections,
                        const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const druid::GivenCounts counts(bound.compiled, bound.rules, true, runtime);
  return Rcpp::List::create(
      _["evidence"] = druid::wrap_evidence(counts.weigh({corrections}, runtime)),
      _["length"] = wrap_each<INTSXP>(bound.rules, [](auto& rule) { return rule.body.size(); }));
}

// The counts alone.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_rules(const Rcpp::List& compiled, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const druid::GivenCounts counts(bound.compiled, bound.rules, false, runtime);
  std::vector<druid::RuleEvidence> counted;
  counted.reserve(bound.rules.size());
  for (std::size_t r = 0; r < bound.rules.size(); ++r) {
    counted.push_back({counts.counts(r), counts.support(r)});
  }
  return druid::wrap_counts(counted);
}

// See Shortened in src/mine/folding.h. `column` lists the columns of each body that is left.
// [[Rcpp::export(rng = false)]]
SEXP cpp_shorten_rules(const Rcpp::List& compiled, const std::vector<double>& corrections,
                       double alpha, bool stay_given, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const druid::Shortened left = druid::drop_needless_conditions(
      bound.compiled, bound.rules, {corrections}, alpha, stay_given, runtime);
  std::vector<druid::Item> items;
  for (const druid::Shortened::Rule& own : left.rules) {
    items.insert(items.end(), own.rule.body.begin(), own.rule.body.end());
  }
  const auto column = [&](druid::Item item) { return bound.compiled.conditions[item].column + 1; };
  return Rcpp::List::create(
      _["into"] = wrap_each<INTSXP>(left.into, [](std::size_t place) { return place + 1; }),
      _["from"] = wrap_each<INTSXP>(left.rules, [](auto& own) { return own.from + 1; }),
      _["is_given"] = wrap_each<LGLSXP>(left.rules, [](auto& own) { return own.is_given; }),
      _["log_p"] = wrap_each<REALSXP>(left.rules, [](auto& own) { return own.log_p; }),
      _["length"] = wrap_each<INTSXP>(left.rules, [](auto& own) { return own.rule.body.size(); }),
      _["column"] = wrap_each<INTSXP>(items, column));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_fold_overlaps(const Rcpp::List& compiled, const std::vector<int>& directions,
                       const std::vector<bool>& needs_body, const Rcpp::NumericVector& sizes,
                       double overlap, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const std::vector<druid::Fold> folds =
      druid::fold_overlaps(bound.compiled, bound.rules, directions, needs_body,
                           druid::as_counts(sizes), overlap, runtime);
  return Rcpp::List::create(
      _["into"] = wrap_each<INTSXP>(folds, [](auto& fold) { return fold.into + 1; }),
      _["is_narrower"] = wrap_each<LGLSXP>(folds, [](auto& fold) { return fold.is_narrower; }));
}
