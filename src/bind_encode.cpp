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

std::vector<druid::NumberCells> as_number_cells(const Rcpp::List& values,
                                                const Rcpp::List& frequencies) {
  std::vector<druid::NumberCells> parts;
  for (R_xlen_t p = 0; p < values.size(); ++p) {
    SEXP weights = frequencies[p];
    parts.push_back({druid::as_cells(values[p]), static_cast<std::size_t>(Rf_xlength(values[p])),
                     weights == R_NilValue ? nullptr : druid::as_cells(weights).doubles});
  }
  return parts;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rank_numbers(const Rcpp::List& values, const Rcpp::List& frequencies,
                            const std::vector<double>& ranks, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::RankFinder finder(as_number_cells(values, frequencies), runtime);
  std::vector<double> numbers;
  std::vector<double> below;
  std::vector<double> rows;
  for (const druid::RankFinder::Ranked& ranked : finder.find(ranks, runtime)) {
    numbers.push_back(ranked.number);
    below.push_back(ranked.below);
    rows.push_back(ranked.rows);
  }
  using Rcpp::_;
  return Rcpp::List::create(_["total"] = finder.total(), _["numbers"] = numbers, _["below"] = below,
                            _["rows"] = rows);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_tally_numbers(const Rcpp::List& values, const Rcpp::List& frequencies,
                       const Rcpp::List& engine, double most) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<druid::NumberCount> tally =
      druid::tally_numbers(as_number_cells(values, frequencies), most, runtime);
  return druid::build_safely([&] {
    Rcpp::NumericVector numbers(Rcpp::no_init(static_cast<R_xlen_t>(tally.size())));
    Rcpp::NumericVector rows(Rcpp::no_init(numbers.size()));
    for (R_xlen_t i = 0; i < numbers.size(); ++i) {
      numbers[i] = tally[i].number;
      rows[i] = tally[i].rows;
    }
    return Rcpp::List::create(Rcpp::Named("numbers") = numbers, Rcpp::Named("rows") = rows);
  });
}

// For each column, a matrix of the rows at each level (missing last) by population.
// [[Rcpp::export(rng = false)]]
SEXP cpp_count_levels(const Rcpp::List& tables, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::LevelCounts counts = druid::count_levels(druid::as_tables(tables), runtime);
  return druid::build_safely([&] {
    Rcpp::List out(counts.size());
    for (R_xlen_t c = 0; c < out.size(); ++c) {
      Rcpp::NumericMatrix rows(static_cast<int>(counts[c].size()), 2);
      for (int level = 0; level < rows.nrow(); ++level) {
        for (unsigned p = 0; p < 2; ++p) rows(level, p) = static_cast<double>(counts[c][level][p]);
      }
      out[c] = rows;
    }
    return out;
  });
}
