// Bindings that look behind a search: explain_rule(), druid_sweep() and summary().
#include "bind_search.h"
#include "mine/differences.h"
#include "mine/explanation.h"
#include "mine/sweep.h"

namespace {
using druid::wrap_each;
using Rcpp::_;
}  // namespace

// Whether a rule reaches each threshold: support in each population, confidence and power.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector cpp_meets_thresholds(const Rcpp::List& evidence, const Rcpp::List& plan) {
  const druid::Thresholds thresholds = druid::as_settings(plan).thresholds;
  const druid::Counts rows = druid::as_counts(evidence["rows1"], evidence["rows2"]);
  const druid::RuleCounts counts{druid::as_counts(evidence["cases1"], evidence["cases2"]),
                                 druid::as_counts(evidence["hits1"], evidence["hits2"])};
  return {rows[0] >= thresholds.min_rows[0], rows[1] >= thresholds.min_rows[1],
          thresholds.is_confident(counts), thresholds.is_powerful(counts)};
}

// The rule's conditions are given by `columns` and `levels`, from 1, with the head last.
// [[Rcpp::export(rng = false)]]
SEXP cpp_explain_rule(const Rcpp::List& search, const Rcpp::IntegerVector& columns,
                      const Rcpp::IntegerVector& levels, int most_nodes, const Rcpp::List& engine) {
  druid::BoundSearch bound(search, engine);
  std::vector<druid::Item> items(columns.size());
  for (R_xlen_t i = 0; i < columns.size(); ++i) {
    items[i] = bound.vocabulary.find(columns[i] - 1, levels[i] - 1);
  }
  const druid::Explanation why =
      druid::explain(bound.search(), {items.begin(), items.end() - 1}, items.back(), most_nodes);
  const Rcpp::List arcs = Rcpp::List::create(
      _["shorter"] = wrap_each<INTSXP>(why.arcs, [](auto& arc) { return arc.shorter + 1; }),
      _["longer"] = wrap_each<INTSXP>(why.arcs, [](auto& arc) { return arc.longer + 1; }),
      _["prefers"] = wrap_each<LGLSXP>(why.arcs, [](auto& arc) { return arc.prefers_longer; }),
      _["stronger"] = wrap_each<LGLSXP>(why.arcs, [](auto& arc) { return arc.is_longer_stronger; }),
      _["p_value1"] = wrap_each<REALSXP>(why.arcs, [](auto& arc) { return arc.p_values[0]; }),
      _["p_value2"] = wrap_each<REALSXP>(why.arcs, [](auto& arc) { return arc.p_values[1]; }));
  const auto fate = [](auto& node) { return static_cast<int>(node.fate) + 1; };
  return Rcpp::List::create(
      _["rules"] = druid::wrap_rules(why.rules), _["evidence"] = druid::wrap_evidence(why.evidence),
      _["fate"] = wrap_each<INTSXP>(why.nodes, fate), _["arcs"] = arcs,
      _["has_own_node"] = why.has_own_node, _["n_related"] = druid::as_double(why.n_related));
}

// `search` has the loosest thresholds, and `grid` a plan for each point.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sweep(const Rcpp::List& search, const Rcpp::List& grid, const Rcpp::List& engine) {
  druid::BoundSearch bound(search, engine);
  std::vector<druid::Thresholds> thresholds;
  for (const Rcpp::List point : grid) thresholds.push_back(druid::as_settings(point).thresholds);
  const druid::Sweep sweep = druid::sweep(bound.search(), thresholds);
  const auto column = [&](double druid::SweepPoint::*field) {
    return wrap_each<REALSXP>(sweep.points, [&](auto& point) { return point.*field; });
  };
  return Rcpp::List::create(_["max_length"] = druid::wrap_depth(sweep.depth),
                            _["n_discriminating"] = column(&druid::SweepPoint::n_discriminating),
                            _["n_outstanding"] = column(&druid::SweepPoint::n_outstanding),
                            _["seconds_counting"] = sweep.seconds_counting,
                            _["seconds_filtering"] = column(&druid::SweepPoint::seconds_filtering),
                            _["seconds_selecting"] = column(&druid::SweepPoint::seconds_selecting));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_largest_differences(const Rcpp::List& plan, const std::vector<double>& log_alpha,
                             double missing_log_alpha) {
  const std::vector<druid::Difference> found = druid::largest_differences(
      druid::as_profiles(plan), druid::as_counts(plan["sizes"]), log_alpha, missing_log_alpha);
  const auto column = [&](auto get) { return wrap_each<REALSXP>(found, get); };
  return Rcpp::List::create(
      _["column"] = wrap_each<INTSXP>(found, [](auto& own) { return own.column + 1; }),
      _["level"] = wrap_each<INTSXP>(found, [](auto& own) { return own.level + 1; }),
      _["cases1"] = column([](auto& own) { return own.counts.cases[0]; }),
      _["hits1"] = column([](auto& own) { return own.counts.hits[0]; }),
      _["cases2"] = column([](auto& own) { return own.counts.cases[1]; }),
      _["hits2"] = column([](auto& own) { return own.counts.hits[1]; }),
      _["log_p"] = column([](auto& own) { return own.log_p; }));
}
