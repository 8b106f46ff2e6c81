#include <cmath>
#include <cstdint>
#include <cstring>

#include "bindings.h"
#include "core/dictionary.h"
#include "core/distinct_cells.h"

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

struct Sample {
  int known = 0;
  int distinct = 0;
  double span = 0;
};

// No cell counts as distinct in a column of fractions, or of anything but numbers and text.
Sample sample_column(SEXP column, R_xlen_t size) {
  const int type = TYPEOF(column);
  const R_xlen_t n = Rf_xlength(column);
  size = std::min(size, n);
  const Sample ruled_out{static_cast<int>(size), 0, 0};
  if (type != STRSXP && type != INTSXP && type != REALSXP) return ruled_out;
  const bool is_bits = Rf_inherits(column, "integer64") != FALSE;
  Sample sample;
  druid::Dictionary dictionary;
  double low = R_PosInf;
  double high = R_NegInf;
  for (R_xlen_t i = 0; i < size; ++i) {
    // An even stride could fall in step with a pattern in the rows.
    const R_xlen_t row = i * n / size + i * 7919 % (n / size);
    std::uint64_t key = 0;
    if (type == STRSXP) {
      if (STRING_ELT(column, row) == NA_STRING) continue;
      key = reinterpret_cast<std::uintptr_t>(STRING_ELT(column, row));
    } else {
      const double number = type == INTSXP ? INTEGER_ELT(column, row) : REAL_ELT(column, row);
      if (type == INTSXP ? number == NA_INTEGER : !is_bits && std::isnan(number)) continue;
      if (!is_bits && number != std::floor(number)) return ruled_out;
      std::memcpy(&key, &number, sizeof key);
      low = std::min(low, number);
      high = std::max(high, number);
    }
    ++sample.known;
    dictionary.id(key);
  }
  sample.distinct = static_cast<int>(dictionary.size());
  sample.span = low < high ? high - low : 0;
  return sample;
}

}  // namespace

// Of up to `size` rows, spread over each column: how many cells are `known`, how many `distinct`,
// and the `span` of the numbers, unless it `is_text`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_columns(const Rcpp::List& columns, int size) {
  std::vector<Sample> samples;
  for (SEXP column : columns) samples.push_back(sample_column(column, size));
  const auto is_text = [](SEXP x) { return TYPEOF(x) == STRSXP || Rf_isFactor(x) != FALSE; };
  return Rcpp::List::create(
      _["is_text"] = wrap_each<LGLSXP>(columns, is_text),
      _["known"] = wrap_each<INTSXP>(samples, [](auto& own) { return own.known; }),
      _["distinct"] = wrap_each<INTSXP>(samples, [](auto& own) { return own.distinct; }),
      _["span"] = wrap_each<REALSXP>(samples, [](auto& own) { return own.span; }));
}

// See DistinctCells. `values` has the column in each of `parts`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_distinct(const Rcpp::List& values, const Rcpp::List& parts,
                        const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const auto found = druid::count_distinct(druid::as_parts(parts, values), runtime);
  if (!found) return R_NilValue;
  return Rcpp::List::create(_["known"] = found->known, _["low"] = found->low,
                            _["high"] = found->high, _["distinct"] = found->distinct,
                            _["distinct_within"] = found->distinct_within);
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
