// Bindings for rules that are given: evaluate_rules() and distinct_rules().
#include <algorithm>
#include <limits>
#include <utility>

#include "bind_search.h"
#include "core/dictionary.h"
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
    // A conjunction is numbered by that of all but its last term, and that term.
    druid::Dictionary prefixes;
    constexpr auto kUnseen = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> place_of;
    std::vector<std::uint32_t> places;
    places.reserve(lengths.size());
    const int* own = terms.begin();
    for (const int length : lengths) {
      std::uint64_t number = 0;
      for (int i = 0; i < length; ++i) number = prefixes.id(number << 32U | own[i]) + 1;
      if (number >= place_of.size()) place_of.resize(number + 1, kUnseen);
      if (place_of[number] == kUnseen) {
        place_of[number] = distinct_lengths.size();
        distinct_terms.insert(distinct_terms.end(), own, own + length);
        distinct_lengths.push_back(length);
      }
      places.push_back(place_of[number]);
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
      rules.push_back({&compiled.rules[places[r]], compiled.rules[places[n_rules + r]].at(0),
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
      _["length"] = wrap_each<INTSXP>(bound.rules, [](auto& rule) { return rule.body->size(); }));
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

// See Shortened in src/mine/folding.h. `column` lists the columns of each body that is new.
// [[Rcpp::export(rng = false)]]
SEXP cpp_shorten_rules(const Rcpp::List& compiled, const std::vector<double>& corrections,
                       double alpha, bool stay_given, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const druid::Shortened left = druid::drop_needless_conditions(
      bound.compiled, bound.rules, {corrections}, alpha, stay_given, runtime);
  std::vector<druid::Item> items;
  for (const druid::Shortened::Rule& own : left.rules) {
    if (!own.is_given) items.insert(items.end(), own.rule.body->begin(), own.rule.body->end());
  }
  const auto number = [](std::size_t place) {
    return place == druid::Shortened::kNone ? NA_INTEGER : static_cast<int>(place) + 1;
  };
  const auto column = [&](druid::Item item) { return bound.compiled.conditions[item].column + 1; };
  return Rcpp::List::create(
      _["into"] = wrap_each<INTSXP>(left.into, number),
      _["from"] = wrap_each<INTSXP>(left.rules, [](auto& own) { return own.from + 1; }),
      _["is_given"] = wrap_each<LGLSXP>(left.rules, [](auto& own) { return own.is_given; }),
      _["evidence"] = druid::wrap_evidence(left.evidence),
      _["length"] = wrap_each<INTSXP>(left.rules, [](auto& own) { return own.rule.body->size(); }),
      _["column"] = wrap_each<INTSXP>(items, column));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_fold_overlaps(const Rcpp::List& compiled, const Rcpp::List& known,
                       const Rcpp::NumericVector& sizes, double overlap, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const BoundRules bound(compiled);
  const Rcpp::NumericVector hits1 = known["hits1"];
  const Rcpp::NumericVector hits2 = known["hits2"];
  const Rcpp::IntegerVector direction = known["direction"];
  const Rcpp::LogicalVector needs_body = known["needs_body"];
  std::vector<druid::FoldFacts> facts;
  facts.reserve(bound.rules.size());
  for (R_xlen_t r = 0, n = direction.size(); r < n; ++r) {
    facts.push_back({druid::as_counts(hits1[r], hits2[r]), static_cast<std::uint8_t>(direction[r]),
                     needs_body[r] != 0});
  }
  const std::vector<druid::Fold> folds = druid::fold_overlaps(
      bound.compiled, bound.rules, facts, druid::as_counts(sizes), overlap, runtime);
  return Rcpp::List::create(
      _["into"] = wrap_each<INTSXP>(folds, [](auto& fold) { return fold.into + 1; }),
      _["is_narrower"] = wrap_each<LGLSXP>(folds, [](auto& fold) { return fold.is_narrower; }));
}
