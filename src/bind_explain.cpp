// Bindings that look behind a search: explain_rule(), druid_sweep() and summary().
#include <algorithm>
#include <cmath>

#include "bind_search.h"
#include "mine/differences.h"
#include "mine/explanation.h"
#include "mine/head_scan.h"
#include "mine/sweep.h"
#include "mine/table_counts.h"

namespace {

using druid::Item;
using Rcpp::_;

// `column` and `level` count from 1.
Item find_item(const druid::Vocabulary& vocabulary, int column, int level) {
  for (Item item = 0; item < vocabulary.size(); ++item) {
    const druid::Vocabulary::Entry& entry = vocabulary[item];
    if (static_cast<int>(entry.column) + 1 == column &&
        static_cast<int>(entry.level) + 1 == level) {
      return item;
    }
  }
  return druid::kNoItem;
}

SEXP wrap_arcs(const druid::Explanation& explanation, const druid::Preference& preference) {
  Rcpp::NumericMatrix arcs(static_cast<int>(explanation.arcs.size()), 6);
  for (int a = 0; a < arcs.nrow(); ++a) {
    const druid::ExplainedArc& arc = explanation.arcs[a];
    arcs(a, 0) = druid::as_double(arc.shorter + 1);
    arcs(a, 1) = druid::as_double(arc.longer + 1);
    arcs(a, 2) = arc.is_longer_stronger ? 1 : 0;
    arcs(a, 3) = arc.prefers_longer ? 1 : 0;
    for (unsigned p = 0; p < 2; ++p) {
      arcs(a, 4 + p) =
          preference.p_value(druid::sample_of(explanation.nodes[arc.longer].rule.counts, p),
                             druid::sample_of(explanation.nodes[arc.shorter].rule.counts, p));
    }
  }
  return arcs;
}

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

// The rule's conditions are given by `columns` and `levels`, with the head last.
// [[Rcpp::export(rng = false)]]
SEXP cpp_explain_rule(const Rcpp::List& tables, const Rcpp::List& plan,
                      const Rcpp::IntegerVector& columns, const Rcpp::IntegerVector& levels,
                      int most_nodes, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Settings settings = druid::as_settings(plan);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, settings);
  std::vector<Item> body;
  for (R_xlen_t i = 0; i < columns.size(); ++i) {
    body.push_back(find_item(vocabulary, columns[i], levels[i]));
  }
  const Item head = body.back();
  body.pop_back();
  std::sort(body.begin(), body.end());

  const std::vector<druid::EncodedTable> encoded = druid::as_tables(tables);
  druid::TableCounts source(encoded, vocabulary, runtime);
  druid::Lattice lattice(vocabulary, settings.thresholds.min_rows);
  std::vector<druid::Rule> rules;
  if (head != druid::kNoItem) {
    druid::grow_lattice(lattice, vocabulary, settings, source, runtime);
    druid::RuleStore store(vocabulary, lattice, 0, runtime);
    druid::scan_heads(vocabulary, lattice, settings.thresholds, source, store, runtime);
    store.for_each(head, [&](const druid::Rule& rule) { rules.push_back(rule); });
  }
  const druid::Preference preference(settings.prefer_test, settings.prefer_alpha);
  const druid::Explanation explanation =
      druid::explain(body, std::move(rules), most_nodes, vocabulary, lattice, preference, runtime);

  std::vector<druid::FoundRule> found;
  std::vector<int> fates;
  for (const druid::ExplainedRule& node : explanation.nodes) {
    found.push_back({node.rule, head});
    fates.push_back(static_cast<int>(node.fate) + 1);
  }
  const Rcpp::List conditions = druid::wrap_conditions(found, vocabulary, lattice);
  const Rcpp::NumericMatrix arcs = wrap_arcs(explanation, preference);
  return Rcpp::List::create(_["conditions"] = conditions, _["fate"] = fates, _["arcs"] = arcs,
                            _["has_own_node"] = explanation.has_own_node,
                            _["n_related"] = druid::as_double(explanation.n_related));
}

// `plan` has the loosest thresholds, and `grid` a plan for each point.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sweep(const Rcpp::List& tables, const Rcpp::List& plan, const Rcpp::List& grid,
               const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Settings settings = druid::as_settings(plan);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, settings);
  const std::vector<druid::EncodedTable> encoded = druid::as_tables(tables);
  druid::TableCounts source(encoded, vocabulary, runtime);
  std::vector<druid::Thresholds> thresholds;
  for (const Rcpp::List point : grid) thresholds.push_back(druid::as_settings(point).thresholds);
  const druid::Sweep sweep = druid::sweep(vocabulary, settings, thresholds, source, runtime);

  const auto column = [&](double druid::SweepPoint::*field) {
    std::vector<double> values;
    values.reserve(sweep.points.size());
    for (const druid::SweepPoint& point : sweep.points) values.push_back(point.*field);
    return values;
  };
  return Rcpp::List::create(
      _["max_length"] = sweep.depth == druid::kAnyLength ? R_PosInf : druid::as_double(sweep.depth),
      _["n_discriminating"] = column(&druid::SweepPoint::n_discriminating),
      _["n_outstanding"] = column(&druid::SweepPoint::n_outstanding),
      _["seconds_counting"] = sweep.seconds_counting,
      _["seconds_filtering"] = column(&druid::SweepPoint::seconds_filtering),
      _["seconds_selecting"] = column(&druid::SweepPoint::seconds_selecting));
}

// A row for each column that has a difference below `alpha`: the column, the level, the two
// confidences and the p-value.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_largest_differences(const Rcpp::List& level_rows,
                                            const Rcpp::NumericVector& sizes, double alpha) {
  std::vector<std::pair<int, druid::Difference>> found;
  for (int c = 0; c < level_rows.size(); ++c) {
    const auto difference = druid::largest_difference(
        druid::as_level_rows(level_rows[c]), druid::as_counts(sizes[0], sizes[1]), std::log(alpha));
    if (difference) found.emplace_back(c, *difference);
  }
  Rcpp::NumericMatrix table(static_cast<int>(found.size()), 5);
  for (int row = 0; row < table.nrow(); ++row) {
    const auto& [column, difference] = found[row];
    table(row, 0) = column + 1;
    table(row, 1) = difference.level + 1;
    for (unsigned p = 0; p < 2; ++p) {
      table(row, 2 + p) =
          druid::Fraction{difference.counts.hits[p], difference.counts.cases[p]}.value();
    }
    table(row, 4) = std::exp(difference.log_p);
  }
  return table;
}
