#include "bindings.h"

#include <utility>

namespace druid {
namespace {

EncodedColumn as_column(const Rcpp::List& encoded, std::size_t n_rows) {
  SEXP values = encoded["values"];
  SEXP points = encoded["points"];
  EncodedColumn column;
  column.cells = as_cells(values);
  column.numeric = points != R_NilValue;
  column.first_code = TYPEOF(values) == LGLSXP ? 0 : 1;
  if (column.numeric) column.points = Rcpp::as<std::vector<double>>(points);
  column.n_levels = Rcpp::as<Level>(encoded["n_levels"]);
  const Rcpp::IntegerVector slot_levels = encoded["slot_levels"];
  column.slot_levels.reserve(slot_levels.size());
  for (const int level : slot_levels) {
    column.slot_levels.push_back(level == NA_INTEGER ? column.n_levels : level - 1);
  }
  if (static_cast<std::size_t>(Rf_xlength(values)) != n_rows ||
      (!column.numeric && column.cells.integers == nullptr && n_rows > 0)) {
    Rcpp::stop("A column is malformed.");
  }
  return column;
}

}  // namespace

Runtime as_runtime(const Rcpp::List& engine) {
  const Rcpp::Function progress = engine["progress"];
  return {Rcpp::as<unsigned>(engine["threads"]), Rcpp::as<double>(engine["max_bytes"]),
          [progress](const char* stage, double share_done) {
            Rcpp::checkUserInterrupt();
            progress(stage, share_done);
          }};
}

Cells as_cells(SEXP values) {
  switch (TYPEOF(values)) {
    case LGLSXP:
      return {LOGICAL_RO(values), nullptr};
    case INTSXP:
      return {INTEGER_RO(values), nullptr};
    case REALSXP:
      return {nullptr, REAL_RO(values)};
    default:
      Rcpp::stop("A column is malformed.");
  }
}

EncodedTable as_table(const Rcpp::List& table) {
  EncodedTable encoded;
  encoded.n_rows = Rcpp::as<std::size_t>(table["n_rows"]);
  encoded.population = Rcpp::as<unsigned>(table["population"]) - 1;
  SEXP frequencies = table["frequencies"];
  if (frequencies != R_NilValue) encoded.frequencies = as_cells(frequencies).doubles;
  const Rcpp::List columns = table["columns"];
  for (SEXP column : columns) encoded.columns.push_back(as_column(column, encoded.n_rows));
  return encoded;
}

std::vector<EncodedTable> as_tables(const Rcpp::List& tables) {
  std::vector<EncodedTable> encoded;
  for (SEXP table : tables) encoded.push_back(as_table(table));
  return encoded;
}

std::vector<std::vector<Item>> as_conjunctions(const Rcpp::List& rules, ConditionSet& conditions) {
  const Rcpp::IntegerVector columns = rules["column"];
  const Rcpp::List bounds = rules["bounds"];
  std::vector<Condition> terms;
  for (R_xlen_t t = 0; t < columns.size(); ++t) {
    terms.push_back(
        {static_cast<std::uint32_t>(columns[t] - 1), Rcpp::as<std::vector<Level>>(bounds[t])});
  }
  const Rcpp::IntegerVector rule_of_use = rules["rule"];
  const Rcpp::IntegerVector term_of_use = rules["term"];
  std::vector<std::vector<Item>> conjunctions(Rcpp::as<std::size_t>(rules["n_rules"]));
  for (R_xlen_t use = 0; use < rule_of_use.size();) {
    const int rule = rule_of_use[use];
    std::vector<Condition> own;
    for (; use < rule_of_use.size() && rule_of_use[use] == rule; ++use) {
      own.push_back(terms[term_of_use[use] - 1]);
    }
    conjunctions[rule - 1] = conditions.add_conjunction(std::move(own));
  }
  return conjunctions;
}

}  // namespace druid
