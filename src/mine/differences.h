#pragma once

#include <vector>

#include "mine/vocabulary.h"

namespace druid {

struct Difference {
  std::uint32_t column = 0;
  Level level = 0;
  RuleCounts counts;
  double log_p = 0;

  double share(unsigned p) const { return Fraction{counts.hits[p], counts.cases[p]}.value(); }
};

// A value with fewer rows in both populations, under 1% of their cases, is passed over.
inline Counts least_listed(Counts cases) {
  constexpr std::uint64_t kRarest = 100;
  return Counts::of((cases[0] + kRarest - 1) / kRarest, (cases[1] + kRarest - 1) / kRarest);
}

// Of each column's values that are not passed over and whose p-value is below exp(log_alpha), the
// one whose shares in the two populations lie furthest apart. Missing cells are not cases.
std::vector<Difference> largest_differences(const std::vector<ColumnProfile>& columns,
                                            Counts totals, double log_alpha);

}  // namespace druid
