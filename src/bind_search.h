// Conversions shared by the bindings that search for rules.
#pragma once

#include "bindings.h"
#include "mine/evidence.h"
#include "mine/given_rules.h"
#include "mine/search.h"

namespace druid {

inline Counts as_counts(double first, double second) {
  return Counts::of(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(second));
}

// From an element of cpp_count_levels().
std::vector<Counts> as_level_rows(const Rcpp::NumericMatrix& rows);

// From `read_given_rules()` in R/evaluate.R, once compiled.
std::vector<GivenRule> as_given_rules(const Rcpp::List& compiled, ConditionSet& conditions);

// From `search_plan()` in R/druid.R.
Settings as_settings(const Rcpp::List& plan);
Vocabulary as_vocabulary(const Rcpp::List& plan, const Settings& settings);

// The numeric columns that `rule_table()` in R/rule-table.R starts from.
Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence);

// What `found_text()` in R/druid.R reads.
Rcpp::List wrap_conditions(const std::vector<FoundRule>& rules, const Vocabulary& vocabulary,
                           const Lattice& lattice);

// Runs the whole search, and returns what `found_rules()` in R/druid.R reads.
SEXP search_rules(const Vocabulary& vocabulary, const Settings& settings, CountSource& source,
                  Runtime& runtime);

}  // namespace druid
