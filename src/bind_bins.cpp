#include <memory>
#include <string>

#include "bindings.h"
#include "core/bins.h"

namespace {

using druid::NumberCount;
using Rcpp::_;

// Asks the functions of lazy_distribution() in R/database-distribution.R.
class AskedDistribution final : public druid::Distribution {
 public:
  explicit AskedDistribution(const Rcpp::List& questions) : questions_(questions) {}

  std::optional<std::vector<NumberCount>> few(std::size_t limit) override {
    const Rcpp::RObject numbers = question("few")(druid::as_double(limit));
    if (numbers.isNULL()) return std::nullopt;
    std::vector<NumberCount> tally;
    for (const double number : Rcpp::NumericVector(numbers)) tally.push_back({number, 0});
    return tally;
  }

  double total() override { return Rcpp::as<double>(question("total")()); }

  druid::RankFinder::Ranked locate(double rank) override {
    const double number = at({rank}).at(0);
    const Rcpp::NumericVector span = question("ranks")(number);
    return {number, span[0], span[1] - span[0]};
  }

  std::vector<double> at(const std::vector<double>& ranks) override {
    const Rcpp::NumericVector numbers = question("at")(ranks);
    return {numbers.begin(), numbers.end()};
  }

  std::vector<NumberCount> around(const std::vector<double>& points, std::size_t n) override {
    const Rcpp::List found = question("around")(points, druid::as_double(n));
    const Rcpp::NumericVector numbers = found["numbers"];
    const Rcpp::NumericVector rows = found["rows"];
    std::vector<NumberCount> tally;
    for (R_xlen_t i = 0; i < numbers.size(); ++i) tally.push_back({numbers[i], rows[i]});
    return tally;
  }

 private:
  Rcpp::Function question(const char* name) const { return questions_[name]; }

  Rcpp::List questions_;
};

// From cell_distribution() in R/bins.R.
std::vector<druid::NumberCells> as_number_cells(const Rcpp::List& distribution) {
  const Rcpp::List values = distribution["values"];
  const Rcpp::List frequencies = distribution["frequencies"];
  std::vector<druid::NumberCells> parts;
  for (R_xlen_t p = 0; p < values.size(); ++p) {
    parts.push_back({druid::as_cells(values[p]), static_cast<std::size_t>(Rf_xlength(values[p])),
                     druid::as_weights(frequencies[p])});
  }
  return parts;
}

template <typename Cut>
SEXP cut_distribution(const Rcpp::List& distribution, Cut cut) {
  std::optional<druid::Cuts> cuts;
  if (distribution.containsElementNamed("few")) {
    AskedDistribution asked(distribution);
    cuts = cut(asked);
  } else {
    druid::Runtime runtime = druid::as_runtime(distribution["engine"]);
    druid::CellDistribution cells(as_number_cells(distribution), runtime);
    cuts = cut(cells);
  }
  return cuts ? SEXP{druid::wrap_cuts(*cuts)} : R_NilValue;
}

}  // namespace

// A level for each of at most `most_values` values. With more, `bins` intervals, or NULL for 0.
// [[Rcpp::export(rng = false)]]
SEXP cpp_bin_numbers(const Rcpp::List& distribution, const std::string& kind, int most_values,
                     int bins) {
  const druid::Scale scale = druid::as_scale(kind);
  return cut_distribution(distribution, [&](druid::Distribution& numbers) {
    std::optional<druid::Cuts> cuts = druid::cut_at_values(numbers, scale, most_values);
    if (!cuts && bins > 0) cuts = druid::cut_at_quantiles(numbers, scale, bins);
    return cuts;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_cut_at_points(const Rcpp::List& distribution, const std::string& kind,
                       const std::vector<double>& points) {
  return cut_distribution(distribution, [&](druid::Distribution& numbers) {
    return druid::cut_at_points(numbers, druid::as_scale(kind), points);
  });
}

// The `lows` and `highs` of each value's copies, in order. They are one vector if there are none.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_list_values(const Rcpp::List& distribution, const std::string& kind) {
  druid::Runtime runtime = druid::as_runtime(distribution["engine"]);
  const std::vector<druid::Copies> values =
      druid::merge_copies(druid::tally_numbers(as_number_cells(distribution), R_PosInf, runtime),
                          druid::as_scale(kind));
  const auto lows = druid::wrap_each<REALSXP>(values, [](auto& value) { return value.low; });
  const bool has_copies =
      std::any_of(values.begin(), values.end(), [](auto& value) { return value.low < value.high; });
  const auto highs =
      has_copies ? druid::wrap_each<REALSXP>(values, [](auto& value) { return value.high; }) : lows;
  return Rcpp::List::create(_["lows"] = lows, _["highs"] = highs);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_roundest_between(const std::vector<double>& lows, std::vector<double> highs,
                                         const std::string& kind) {
  const druid::Scale scale = druid::as_scale(kind);
  for (std::size_t i = 0; i < highs.size(); ++i) {
    highs[i] = druid::roundest_between(lows.at(i), highs[i], scale);
  }
  return highs;
}
