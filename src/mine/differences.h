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

// Of a column's values that fill 1% of some population's cases and whose p-value is below
// exp(log_alpha), the one whose shares in the two populations lie furthest apart. `level_rows` has
// the missing cells last; they are not cases.
std::optional<Difference> largest_difference(const std::vector<Counts>& level_rows, Counts totals,
                                             double log_alpha);

}  // namespace druid
