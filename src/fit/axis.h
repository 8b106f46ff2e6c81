// The conditions that a column offers, and what each pays for the search.
//
// A column shares a weight of 1 among the ways to split it, and a split's *price* is minus the log
// of its weight. Bonferroni's correction with these weights holds, and plain splits, such as at a
// round number near the median, pay little.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace druid::fit {

using Code = std::uint8_t;

constexpr double kNotOffered = std::numeric_limits<double>::infinity();

// A column as `size` bins, and one more for missing cells.
struct Axis {
  std::size_t size = 0;
  bool ordered = false;
  std::size_t n_named = 0;          // Unordered: the bins that a set may list come first.
  std::vector<Code> first_codes;    // Of each bin, and of the missing one.
  std::vector<double> cut_prices;   // Ordered: of the cut below each bin.
  std::vector<double> lone_prices;  // Ordered: of each bin alone.
  std::vector<double> end_prices;   // Ordered: an interval pays these for its two ends.
  std::vector<double> set_prices;   // Unordered: of a set of each size.
  double missing_price = kNotOffered;
};

// What is known of one of an ordered column's codes.
struct Step {
  double rows = 0;
  double roundness = 0;  // Of the cut below it.
  bool is_one_value = false;
};

// `fine` has a bin for each code. `coarse` has few enough to cross with another column's.
struct Axes {
  Axis fine;
  Axis coarse;
};

Axes ordered_axes(const std::vector<Step>& steps, bool has_missing);
// Codes are numbered from the commonest. Any after the `n_named` holds rare labels.
Axes unordered_axes(std::size_t n_codes, std::size_t n_named, bool has_missing);

}  // namespace druid::fit
