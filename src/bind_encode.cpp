#include <cstdint>

#include "bindings.h"
#include "core/dictionary.h"
#include "core/number_tally.h"

// R keeps one copy of each string, so its address is its key. The same text in two encodings gets
// two codes, which the caller merges.
// [[Rcpp::export(rng = false)]]
SEXP cpp_code_strings(const Rcpp::CharacterVector& strings) {
  const R_xlen_t n = strings.size();
  const SEXP* cells = STRING_PTR_RO(strings);
  Rcpp::IntegerVector codes(Rcpp::no_init(n));
  int* out = codes.begin();
  druid::Dictionary dictionary;
  std::vector<SEXP> distinct;
  constexpr R_xlen_t kRowsBetweenChecks = 1 << 20;
  for (R_xlen_t i = 0; i < n; ++i) {
    const std::uint32_t id = dictionary.id(reinterpret_cast<std::uintptr_t>(cells[i]));
    if (id == distinct.size()) distinct.push_back(cells[i]);
    out[i] = cells[i] == NA_STRING ? NA_INTEGER : static_cast<int>(id) + 1;
    if ((i + 1) % kRowsBetweenChecks == 0) Rcpp::checkUserInterrupt();
  }
  return druid::build_safely([&] {
    Rcpp::CharacterVector labels(distinct.size());
    for (R_xlen_t i = 0; i < labels.size(); ++i) SET_STRING_ELT(labels, i, distinct[i]);
    return Rcpp::List::create(Rcpp::Named("values") = codes, Rcpp::Named("labels") = labels);
  });
}

namespace {

using druid::wrap_each;
using Rcpp::_;

std::vector<druid::NumberCells> as_number_cells(const Rcpp::List& values,
                                                const Rcpp::List& frequencies) {
  std::vector<druid::NumberCells> parts;
  for (R_xlen_t p = 0; p < values.size(); ++p) {
    parts.push_back({druid::as_cells(values[p]), static_cast<std::size_t>(Rf_xlength(values[p])),
                     druid::as_weights(frequencies[p])});
  }
  return parts;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rank_numbers(const Rcpp::List& values, const Rcpp::List& frequencies,
                            const std::vector<double>& ranks, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::RankFinder finder(as_number_cells(values, frequencies), runtime);
  const std::vector<druid::RankFinder::Ranked> found = finder.find(ranks, runtime);
  return Rcpp::List::create(
      _["total"] = finder.total(),
      _["numbers"] = wrap_each<REALSXP>(found, [](auto& at) { return at.number; }),
      _["below"] = wrap_each<REALSXP>(found, [](auto& at) { return at.below; }),
      _["rows"] = wrap_each<REALSXP>(found, [](auto& at) { return at.rows; }));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_tally_numbers(const Rcpp::List& values, const Rcpp::List& frequencies,
                       const Rcpp::List& engine, double most) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<druid::NumberCount> tally =
      druid::tally_numbers(as_number_cells(values, frequencies), most, runtime);
  return Rcpp::List::create(
      _["numbers"] = wrap_each<REALSXP>(tally, [](auto& at) { return at.number; }),
      _["rows"] = wrap_each<REALSXP>(tally, [](auto& at) { return at.rows; }));
}

// For each column, a matrix of the rows at each level (missing last) by population.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_levels(const Rcpp::List& parts, int n_populations, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const auto counts = druid::count_levels(druid::as_parts(parts), n_populations, runtime);
  return druid::build_safely([&] {
    return wrap_each<VECSXP>(counts, [&](const std::vector<double>& rows) -> SEXP {
      const int height = static_cast<int>(rows.size() / n_populations);
      return Rcpp::NumericMatrix(height, n_populations, rows.begin());
    });
  });
}
