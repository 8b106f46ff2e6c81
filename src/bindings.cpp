#include "bindings.h"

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

const double* as_weights(SEXP weights) {
  return weights == R_NilValue ? nullptr : as_cells(weights).doubles;
}

EncodedTable as_table(const Rcpp::List& table) {
  EncodedTable encoded;
  encoded.n_rows = Rcpp::as<std::size_t>(table["n_rows"]);
  const Rcpp::List columns = table["columns"];
  for (SEXP column : columns) encoded.columns.push_back(as_column(column, encoded.n_rows));
  return encoded;
}

std::vector<Part> as_parts(const Rcpp::List& parts) {
  std::vector<Part> converted;
  for (const Rcpp::List part : parts) {
    SEXP population = part["population"];
    converted.push_back({as_table(part["table"]), as_cells(population).integers,
                         Rf_xlength(population) != 1, as_weights(part["frequencies"])});
  }
  return converted;
}

std::vector<Part> as_parts(const Rcpp::List& parts, const Rcpp::List& values) {
  std::vector<Part> converted = as_parts(parts);
  for (int p = 0; p < parts.size(); ++p) {
    converted[p].table.columns.emplace_back().cells = as_cells(values[p]);
  }
  return converted;
}

Scale as_scale(const std::string& kind) {
  if (kind == "date") return Scale::kDays;
  if (kind == "duration") return Scale::kDuration;
  return kind == "time" ? Scale::kSeconds : Scale::kPlain;
}

Rcpp::List wrap_cuts(const Cuts& cuts) {
  int n_values = 0;
  const auto slot_levels = wrap_each<INTSXP>(cuts.slot_levels, [&](Level level) {
    return level == Cuts::kNoLevel ? NA_INTEGER : n_values = static_cast<int>(level) + 1;
  });
  using Rcpp::_;
  return Rcpp::List::create(_["n_values"] = n_values, _["points"] = cuts.points,
                            _["slot_levels"] = slot_levels);
}

Rcpp::List wrap_conjunctions(const Conjunctions& conjunctions) {
  const std::vector<Condition>& conditions = conjunctions.conditions;
  std::vector<int> items;
  for (const Conjunction& rule : conjunctions.rules) {
    for (const Item item : rule) items.push_back(static_cast<int>(item) + 1);
  }
  const auto bounds = [](const Condition& own) {
    SEXP copy = Rf_allocVector(INTSXP, static_cast<R_xlen_t>(own.bounds.size()));
    std::copy(own.bounds.begin(), own.bounds.end(), INTEGER(copy));
    return copy;
  };
  using Rcpp::_;
  return build_safely([&] {
    return Rcpp::List::create(
        _["column"] = wrap_each<INTSXP>(conditions, [](auto& own) { return own.column + 1; }),
        _["bounds"] = wrap_each<VECSXP>(conditions, bounds), _["item"] = items,
        _["length"] = wrap_each<INTSXP>(conjunctions.rules, [](auto& own) { return own.size(); }));
  });
}

CompiledRules as_compiled(const Rcpp::List& compiled) {
  const Rcpp::IntegerVector columns = compiled["column"];
  const Rcpp::List bounds = compiled["bounds"];
  const Rcpp::IntegerVector items = compiled["item"];
  CompiledRules rules;
  rules.parts = as_parts(compiled["parts"]);
  std::vector<Condition> conditions;
  for (R_xlen_t c = 0; c < columns.size(); ++c) {
    conditions.push_back(
        {static_cast<std::uint32_t>(columns[c] - 1), Rcpp::as<std::vector<Level>>(bounds[c])});
  }
  const int* item = items.begin();
  const Rcpp::IntegerVector lengths = compiled["length"];
  for (const int length : lengths) {
    std::vector<Condition> terms(length);
    for (Condition& term : terms) term = conditions.at(*item++ - 1);
    rules.add(terms);
  }
  return rules;
}

}  // namespace druid
