#pragma once

#include <optional>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

struct Difference {
  Level level = 0;
  RuleCounts counts;
  double log_p = 0;
};

// A value with fewer rows in both populations, under 1% of their cases, is passed over.
inline Counts least_listed(Counts cases) {
  constexpr std::uint64_t kRarest = 100;
  return Counts::of((cases[0] + kRarest - 1) / kRarest, (cases[1] + kRarest - 1) / kRarest);
}

// Of a column's values that are not passed over and whose p-value is below
// exp(log_alpha), the one whose shares in the two populations lie furthest apart. `level_rows` has
// the missing cells last; they are not cases.
std::optional<Difference> largest_difference(const std::vector<Counts>& level_rows, Counts totals,
                                             double log_alpha);

}  // namespace druid
