// Conversions shared by the bindings that search for rules.
#pragma once

#include "bindings.h"
#include "mine/evidence.h"
#include "mine/search.h"

namespace druid {

inline Counts as_counts(double first, double second) {
  return Counts::of(static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(second));
}

// From `search_plan()` in R/druid.R.
Settings as_settings(const Rcpp::List& plan);
Vocabulary as_vocabulary(const Rcpp::List& plan, const Settings& settings);

// The numeric columns that `rule_table()` in R/rule-table.R starts from.
Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence);

// Runs the whole search, and returns what `found_rules()` in R/druid.R reads.
SEXP search_rules(const Vocabulary& vocabulary, const Settings& settings, CountSource& source,
                  Runtime& runtime);

}  // namespace druid
