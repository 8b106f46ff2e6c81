#include "core/number_copies.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace druid {
namespace {

// Fifteen digits, or a few operations.
constexpr double kDoubleError = 2e-14;
constexpr double kSingleError = 2e-7;
// How many times their own spread copies must be from other numbers: if the cause is plain, if it
// is not, and if they are what a subtraction left of 0.
constexpr double kApart = 4;
constexpr double kFarApart = 1e3;
constexpr double kApartFromZero = 1e9;

// Whole numbers are never copies of each other.
bool is_within(double error, double low, double high) {
  return high - low < 0.5 && high - low <= error * std::abs(high);
}

bool is_almost_zero(double low, double high) { return low >= -1e-13 && high <= 1e-13; }

// A short decimal such as 1000000.25 may be exact in single precision without having been rounded.
bool is_single_of(double copy, double number) {
  constexpr double kShort = 1e9;
  const double digits = copy * kShort / std::pow(10.0, std::ceil(std::log10(std::abs(copy))));
  return std::abs(number) <= std::numeric_limits<float>::max() &&
         copy == static_cast<float>(number) && std::abs(digits - std::round(digits)) > 1e-5;
}

// Merges each run of close values for which are_copies(low, high, distance to the nearest other).
template <typename AreClose, typename AreCopies>
void merge_runs(std::vector<Copies>& values, AreClose are_close, AreCopies are_copies) {
  const std::size_t n = values.size();
  std::size_t n_kept = 0;
  for (std::size_t first = 0, end = 1; first < n; first = end++) {
    while (end < n && are_close(values[end - 1].high, values[end].low)) ++end;
    const double low = values[first].low;
    const double high = values[end - 1].high;
    double distance = std::numeric_limits<double>::infinity();
    if (n_kept > 0) distance = low - values[n_kept - 1].high;
    if (end < n) distance = std::min(distance, values[end].low - high);
    const bool is_one =
        end - first > 1 && end - first <= kMostCopies && are_copies(low, high, distance);
    for (std::size_t i = first; i < end; ++i) {
      if (is_one && i > first) {
        values[n_kept - 1] = {low, high, values[n_kept - 1].rows + values[i].rows};
      } else {
        values[n_kept++] = values[i];
      }
    }
  }
  values.resize(n_kept);
}

}  // namespace

std::vector<Copies> merge_copies(const std::vector<NumberCount>& tally, Scale scale) {
  std::vector<Copies> values;
  values.reserve(tally.size());
  for (const auto& [number, rows] : tally) values.push_back({number, number, rows});
  merge_runs(
      values, [](double low, double high) { return is_within(kDoubleError, low, high); },
      [](double low, double high, double distance) { return distance > kApart * (high - low); });
  // Single precision could not hold a moment, whose size says nothing of how finely it is measured.
  if (scale == Scale::kDays || scale == Scale::kSeconds) return values;
  merge_runs(values, is_almost_zero, [](double low, double high, double distance) {
    return low <= 0 && high >= 0 && std::isfinite(distance) &&
           distance > kApartFromZero * (high - low);
  });
  merge_runs(
      values, [](double low, double high) { return is_within(kSingleError, low, high); },
      [](double low, double high, double distance) {
        if (is_single_of(low, high) || is_single_of(high, low)) {
          return distance > kApart * (high - low);
        }
        return std::isfinite(distance) && distance > kFarApart * (high - low);
      });
  return values;
}

}  // namespace druid
