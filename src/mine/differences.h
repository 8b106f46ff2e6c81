#pragma once

#include <vector>

#include "mine/vocabulary.h"

namespace druid {

struct Difference {
  std::uint32_t column = 0;
  Level level = 0;  // The last is that of the missing cells.
  RuleCounts counts;
  double log_p = 0;
};

// A value with fewer rows in both populations, under 1% of their cases, is passed over.
inline Counts least_listed(Counts cases) {
  constexpr std::uint64_t kRarest = 100;
  return Counts::of((cases[0] + kRarest - 1) / kRarest, (cases[1] + kRarest - 1) / kRarest);
}

// Of each column's values that are not passed over and whose log p-value is below that column's
// `log_alpha`, the one whose shares in the two populations lie furthest apart, and of two such the
// rarer. Missing cells are not cases. Then the share of missing cells, if it is below
// `missing_log_alpha`.
std::vector<Difference> largest_differences(const std::vector<ColumnProfile>& columns,
                                            Counts totals, const std::vector<double>& log_alpha,
                                            double missing_log_alpha);

}  // namespace druid
