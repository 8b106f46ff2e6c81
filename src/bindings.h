// Conversions between R's values and the core's, shared by all bindings. What as_*() returns points
// into R's memory, and is valid while the R value is.
#pragma once

#include <Rcpp/Lightest>
#include <algorithm>
#include <string>
#include <vector>

#include "core/bins.h"
#include "core/matching.h"

namespace druid {

// From `engine()` in R/engine.R.
Runtime as_runtime(const Rcpp::List& engine);

Cells as_cells(SEXP values);
// Null for NULL.
const double* as_weights(SEXP weights);

// From the `parts` of `encode_columns()` in R/encode.R, and from the `table` of one.
std::vector<Part> as_parts(const Rcpp::List& parts);
EncodedTable as_table(const Rcpp::List& table);
// Parts with no columns, each given the cells of one from `values`.
std::vector<Part> as_parts(const Rcpp::List& parts, const Rcpp::List& values);

// From a column's `kind`.
Scale as_scale(const std::string& kind);
// As R/bins.R describes them.
Rcpp::List wrap_cuts(const Cuts& cuts);

// In R, conjunctions are each condition's `column` and `bounds`, the `item` of each use of one, and
// each conjunction's `length`. `level_rules()` in R/rule-levels.R makes rules of them.
Rcpp::List wrap_conjunctions(const Conjunctions& conjunctions);
// From such a list that also has `parts`.
CompiledRules as_compiled(const Rcpp::List& compiled);

// Runs code that allocates R values. If R runs out of memory, C++ destructors still run.
template <typename Build>
SEXP build_safely(Build build) {
  return Rcpp::unwindProtect([&]() -> SEXP { return build(); });
}

inline SEXP new_vector(SEXPTYPE type, std::size_t size) {
  return build_safely([&] { return Rf_allocVector(type, static_cast<R_xlen_t>(size)); });
}

// A vector of `get(row)`, for each of `rows`.
template <int Type, typename Rows, typename Get>
Rcpp::Vector<Type> wrap_each(const Rows& rows, Get get) {
  Rcpp::Vector<Type> column = new_vector(Type, rows.size());
  std::transform(rows.begin(), rows.end(), column.begin(), get);
  return column;
}

}  // namespace druid
