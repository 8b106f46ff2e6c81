// Applies rules to a frame.
#include <numeric>

#include "bindings.h"
#include "learn/firing.h"
#include "learn/measures.h"
#include "learn/rule_space.h"

namespace learn = druid::learn;

// For each row, the first rule that covers it, or the one after the last.
// [[Rcpp::export(rng = false)]]
SEXP cpp_first_rule(const Rcpp::List& compiled, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::CompiledRules rules = druid::as_compiled(compiled);
  Rcpp::IntegerVector first = druid::new_vector(INTSXP, rules.parts.front().table.n_rows);
  const auto note = [out = first.begin()](std::size_t row, std::size_t rule, unsigned) {
    out[row] = static_cast<int>(rule) + 1;
  };
  learn::for_each_firing(rules, true, runtime, note);
  return first;
}

// For each row, all the rules that cover it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fired_rules(const Rcpp::List& compiled, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::CompiledRules rules = druid::as_compiled(compiled);
  std::vector<std::vector<int>> fired(rules.parts.front().table.n_rows);
  learn::for_each_firing(rules, false, runtime, [&](std::size_t row, std::size_t rule, unsigned) {
    if (rule < rules.rules.size()) fired[row].push_back(static_cast<int>(rule) + 1);
  });
  return druid::build_safely([&] { return Rcpp::wrap(fired); });
}

// The rows of each rule, as the slots `i` and `p` of a compressed sparse matrix.
// [[Rcpp::export(rng = false)]]
SEXP cpp_rule_rows(const Rcpp::List& compiled, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  Rcpp::IntegerVector rows;
  const std::vector<int> starts = druid::list_rows(
      druid::as_compiled(compiled), runtime,
      [&](std::size_t n) { return (rows = druid::new_vector(INTSXP, n)).begin(); });
  return Rcpp::List::create(Rcpp::Named("i") = rows, Rcpp::Named("p") = starts);
}

// `votes` has a row for each rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sum_votes(const Rcpp::List& compiled, const Rcpp::NumericMatrix& votes,
                   const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::CompiledRules rules = druid::as_compiled(compiled);
  Rcpp::NumericMatrix sums(static_cast<int>(rules.parts.front().table.n_rows), votes.ncol());
  learn::sum_votes(rules, votes.begin(), votes.ncol(), sums.begin(), runtime);
  return sums;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_count_classes(const Rcpp::List& compiled, const Rcpp::IntegerVector& classes,
                       int n_classes, SEXP weights, bool first_only, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<double> counts =
      learn::count_classes(druid::as_compiled(compiled), classes.begin(), n_classes,
                           druid::as_weights(weights), first_only, runtime);
  return Rcpp::NumericMatrix(static_cast<int>(counts.size()) / n_classes, n_classes,
                             counts.begin());
}

// `counts` has a column for each rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_measure_rules(const Rcpp::NumericMatrix& counts, const Rcpp::IntegerVector& classes,
                       const Rcpp::NumericVector& totals, double n_classes, double m) {
  const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
  Rcpp::NumericMatrix measures(counts.ncol(), 4);
  for (int r = 0; r < counts.ncol(); ++r) {
    const double* own = &counts(0, r);
    const learn::Coverage rule{std::accumulate(own, own + counts.nrow(), 0.0), own[classes[r] - 1]};
    const learn::Coverage everything{total, totals[classes[r] - 1]};
    measures(r, 0) = learn::laplace(rule, n_classes);
    measures(r, 1) = learn::m_estimate(rule, m, everything.accuracy());
    measures(r, 2) = learn::foil_gain(rule, everything);
    measures(r, 3) = learn::likelihood_ratio(own, totals.begin(), counts.nrow());
  }
  return measures;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_check_space(const Rcpp::List& compiled, bool exclusive, double budget,
                     const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const auto found = learn::check_space(druid::as_compiled(compiled), exclusive, budget, runtime);
  return Rcpp::List::create(Rcpp::Named("known") = found.verdict != learn::Verdict::kUnknown,
                            Rcpp::Named("holds") = found.verdict == learn::Verdict::kHolds,
                            Rcpp::Named("example") = found.example);
}
