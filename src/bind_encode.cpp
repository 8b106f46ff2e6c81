#include <cmath>
#include <cstdint>
#include <cstring>

#include "bindings.h"
#include "core/dictionary.h"
#include "core/distinct_cells.h"
#include "core/lone_levels.h"

// Such text needs no checks, and is the same in every encoding.
// [[Rcpp::export(rng = false)]]
bool cpp_are_ascii(const Rcpp::CharacterVector& strings) {
  return std::all_of(strings.begin(), strings.end(), [](SEXP own) {
    return std::all_of(CHAR(own), CHAR(own) + LENGTH(own), [](unsigned char c) { return c < 128; });
  });
}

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
  int numeric = 0;
  double span = 0;
};

// Whether a label starts as a number or a date would, after any signs.
bool starts_with_number(const char* label) {
  constexpr const char* kDigits = "0123456789";
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const char* digits = label + std::strcspn(label, kDigits);
  const char next = digits[std::strspn(digits, kDigits)];
  return *digits != 0 && std::none_of(label, digits, is_letter) &&
         (!is_letter(next) || next == 'e' || next == 'E');
}

// Of text or a factor; "" for anything else.
const char* label_at(SEXP column, R_xlen_t row) {
  if (TYPEOF(column) == STRSXP) return CHAR(STRING_ELT(column, row));
  SEXP levels = Rf_getAttrib(column, R_LevelsSymbol);
  const int code = TYPEOF(column) == INTSXP ? INTEGER_ELT(column, row) : 0;
  const bool has_label = TYPEOF(levels) == STRSXP && code >= 1 && code <= Rf_xlength(levels);
  return has_label ? CHAR(STRING_ELT(levels, code - 1)) : "";
}

// No cell counts as distinct in a column of fractions, a factor of at most `few` levels, or a
// column of anything but numbers and text.
Sample sample_column(SEXP column, R_xlen_t size, int few) {
  const int type = TYPEOF(column);
  const R_xlen_t n = Rf_xlength(column);
  size = std::min(size, n);
  const Sample ruled_out{static_cast<int>(size), 0, 0, 0};
  if (type != STRSXP && type != INTSXP && type != REALSXP) return ruled_out;
  if (Rf_isFactor(column) != FALSE && Rf_nlevels(column) <= few) return ruled_out;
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
    if (static_cast<int>(dictionary.id(key)) < sample.distinct) continue;
    ++sample.distinct;
    sample.numeric += starts_with_number(label_at(column, row)) ? 1 : 0;
  }
  sample.span = low < high ? high - low : 0;
  return sample;
}

}  // namespace

// Of up to `size` of each column's `rows`, spread over it: how many cells are `known` and how many
// `distinct`. Then, if it `is_text`, how many of those labels are `numeric` at the start, and
// otherwise the `span` of the numbers.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_columns(const Rcpp::List& columns, int size, int few) {
  std::vector<Sample> samples;
  for (SEXP column : columns) samples.push_back(sample_column(column, size, few));
  const auto is_text = [](SEXP x) { return TYPEOF(x) == STRSXP || Rf_isFactor(x) != FALSE; };
  return Rcpp::List::create(
      _["is_text"] = wrap_each<LGLSXP>(columns, is_text),
      _["rows"] = wrap_each<REALSXP>(columns, [](SEXP x) { return Rf_xlength(x); }),
      _["numeric"] = wrap_each<INTSXP>(samples, [](auto& own) { return own.numeric; }),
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

// For each of the matrices `level_rows`, as above, its lone levels. Of each, the `column`, the
// `level`, and a row that says which populations `have` it. NULL if there are none.
// [[Rcpp::export(rng = false)]]
SEXP cpp_lone_levels(const Rcpp::List& level_rows, const std::vector<double>& sizes) {
  std::vector<druid::LoneLevel> lone;
  std::vector<int> columns;
  for (int c = 0; c < level_rows.size(); ++c) {
    const Rcpp::NumericMatrix rows = level_rows[c];
    const auto own = druid::find_lone_levels(rows.begin(), rows.nrow(), sizes);
    lone.insert(lone.end(), own.begin(), own.end());
    columns.resize(lone.size(), c + 1);
  }
  if (lone.empty()) return R_NilValue;
  Rcpp::LogicalMatrix have(static_cast<int>(lone.size()), static_cast<int>(sizes.size()));
  for (int i = 0; i < have.nrow(); ++i) {
    for (int p = 0; p < have.ncol(); ++p) have(i, p) = lone[i].have[p] ? 1 : 0;
  }
  return Rcpp::List::create(
      _["column"] = columns,
      _["level"] = wrap_each<INTSXP>(lone, [](auto& own) { return own.level + 1; }),
      _["have"] = have);
}
