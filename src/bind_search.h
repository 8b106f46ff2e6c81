// Conversions shared by the bindings that search for rules.
#pragma once

#include <memory>

#include "bindings.h"
#include "mine/search.h"

namespace druid {

inline Counts as_counts(double first, double second) {
  return Counts::of(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(second));
}

inline Counts as_counts(const Rcpp::NumericVector& both) { return as_counts(both[0], both[1]); }

// From `search_plan()` in R/search.R.
Settings as_settings(const Rcpp::List& plan);
std::vector<ColumnProfile> as_profiles(const Rcpp::List& plan);
inline Vocabulary as_vocabulary(const Rcpp::List& plan) {
  return {as_profiles(plan), as_counts(plan["sizes"]), as_settings(plan)};
}

// From `plan_search()` in R/search.R: the rows are in its `parts`, or are counted by its `feed`.
struct BoundSearch {
  BoundSearch(const Rcpp::List& search, const Rcpp::List& engine);
  Search search() { return {vocabulary, settings, *source, runtime}; }

  Runtime runtime;
  Settings settings;
  Vocabulary vocabulary;
  std::vector<Part> parts;
  std::unique_ptr<CountSource> source;
};

// The numeric columns that `rule_columns()` in R/rule-table.R starts from, and the counts among
// them.
Rcpp::List wrap_counts(const std::vector<RuleEvidence>& evidence);
Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence);

// What `graph_nodes()` in R/explain-rule.R reads.
Rcpp::List wrap_rules(const WrittenRules& rules);

inline double wrap_depth(std::size_t depth) {
  return depth == kAnyLength ? R_PosInf : as_double(depth);
}

}  // namespace druid
