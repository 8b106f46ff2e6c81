// Conversions from R's values to the core's, shared by all bindings. What they return points into
// R's memory, and is valid while the R value is.
#pragma once

#include <Rcpp/Lightest>
#include <vector>

#include "core/conditions.h"
#include "core/encoded_table.h"
#include "core/runtime.h"

namespace druid {

// From `engine()` in R/engine.R.
Runtime as_runtime(const Rcpp::List& engine);

Cells as_cells(SEXP values);

// From `encoded_table()` in R/encode.R.
EncodedTable as_table(const Rcpp::List& table);
std::vector<EncodedTable> as_tables(const Rcpp::List& tables);

// From an element of `compile_rules()$rules` in R/rule-compile.R: each rule's items, which are
// added to `conditions`.
std::vector<std::vector<Item>> as_conjunctions(const Rcpp::List& rules, ConditionSet& conditions);

// Runs code that allocates R values. If R runs out of memory, C++ destructors still run.
template <typename Build>
SEXP build_safely(Build build) {
  return Rcpp::unwindProtect([&]() -> SEXP { return build(); });
}

}  // namespace druid
