// Applies rules to a frame. Each `compiled` comes from `compile_bodies()` in R/classifier-match.R.
#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "bindings.h"
#include "learn/firing.h"
#include "learn/measures.h"
#include "learn/rule_space.h"

namespace {

druid::learn::CompiledRules as_compiled(const Rcpp::List& compiled) {
  druid::learn::CompiledRules rules;
  rules.tables.push_back(druid::as_table(compiled["table"]));
  rules.bodies = druid::as_conjunctions(compiled["rules"], rules.conditions);
  return rules;
}

template <typename Visit>
void fire(const Rcpp::List& compiled, bool first_only, const Rcpp::List& engine, Visit visit) {
  druid::Runtime runtime = druid::as_runtime(engine);
  druid::learn::for_each_firing(as_compiled(compiled), first_only, runtime, visit);
}

int count_rows(const Rcpp::List& compiled) {
  return Rcpp::as<int>(Rcpp::as<Rcpp::List>(compiled["table"])["n_rows"]);
}

std::size_t count_rules(const Rcpp::List& compiled) {
  return Rcpp::as<std::size_t>(Rcpp::as<Rcpp::List>(compiled["rules"])["n_rules"]);
}

}  // namespace

// For each row, the first rule that covers it, or the one after the last.
// [[Rcpp::export(rng = false)]]
SEXP cpp_first_rule(const Rcpp::List& compiled, const Rcpp::List& engine) {
  Rcpp::IntegerVector first(Rcpp::no_init(count_rows(compiled)));
  fire(compiled, true, engine, [out = first.begin()](std::size_t row, std::size_t rule, unsigned) {
    out[row] = static_cast<int>(rule) + 1;
  });
  return first;
}

// For each row, all the rules that cover it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fired_rules(const Rcpp::List& compiled, const Rcpp::List& engine) {
  const std::size_t n_rules = count_rules(compiled);
  std::vector<std::vector<int>> fired(count_rows(compiled));
  fire(compiled, false, engine, [&](std::size_t row, std::size_t rule, unsigned) {
    if (rule < n_rules) fired[row].push_back(static_cast<int>(rule) + 1);
  });
  return druid::build_safely([&] { return Rcpp::wrap(fired); });
}

// For each row, the sum of the rows of `votes` whose rules cover it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sum_votes(const Rcpp::List& compiled, const Rcpp::NumericMatrix& votes,
                   const Rcpp::List& engine) {
  const std::size_t n_rows = count_rows(compiled);
  const std::size_t n_rules = count_rules(compiled);
  std::vector<std::vector<std::pair<std::size_t, double>>> ballots(n_rules + 1);
  for (int k = 0; k < votes.ncol(); ++k) {
    for (int rule = 0; rule < votes.nrow(); ++rule) {
      if (votes(rule, k) != 0) ballots.at(rule).emplace_back(k * n_rows, votes(rule, k));
    }
  }
  Rcpp::NumericMatrix sums(count_rows(compiled), votes.ncol());
  fire(compiled, false, engine,
       [&, out = sums.begin()](std::size_t row, std::size_t rule, unsigned) {
         for (const auto& [column_start, vote] : ballots[rule]) out[column_start + row] += vote;
       });
  return sums;
}

// The weight of each class among each rule's rows, and last among the rows of no rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_classes(const Rcpp::List& compiled, const Rcpp::IntegerVector& classes,
                       int n_classes, SEXP weights, bool first_only, const Rcpp::List& engine) {
  const std::size_t height = count_rules(compiled) + 1;
  const int* class_of = classes.begin();
  const double* weight_of = weights == R_NilValue ? nullptr : druid::as_cells(weights).doubles;
  std::vector<std::vector<double>> parts(Rcpp::as<std::size_t>(engine["threads"]),
                                         std::vector<double>(height * n_classes));
  fire(compiled, first_only, engine, [&](std::size_t row, std::size_t rule, unsigned worker) {
    if (class_of[row] == druid::Cells::kMissingInteger) return;
    parts[worker][(class_of[row] - 1) * height + rule] += weight_of == nullptr ? 1 : weight_of[row];
  });
  Rcpp::NumericMatrix counts(static_cast<int>(height), n_classes);
  for (const std::vector<double>& part : parts) {
    std::transform(part.begin(), part.end(), counts.begin(), counts.begin(), std::plus<>());
  }
  return counts;
}

// `counts` has a column for each rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_measure_rules(const Rcpp::NumericMatrix& counts, const Rcpp::IntegerVector& classes,
                       const Rcpp::NumericVector& totals, double n_classes, double m) {
  namespace learn = druid::learn;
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
  namespace learn = druid::learn;
  druid::Runtime runtime = druid::as_runtime(engine);
  const auto check = exclusive ? learn::check_exclusive : learn::check_exhaustive;
  const learn::SpaceCheck found = check(as_compiled(compiled), budget, runtime);
  return Rcpp::List::create(Rcpp::Named("known") = found.verdict != learn::Verdict::kUnknown,
                            Rcpp::Named("holds") = found.verdict == learn::Verdict::kHolds,
                            Rcpp::Named("example") = found.example);
}
