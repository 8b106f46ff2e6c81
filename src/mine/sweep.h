#pragma once

#include <cstddef>
#include <vector>

#include "mine/search.h"

namespace druid {

struct SweepPoint {
  double n_discriminating = 0;
  double n_outstanding = 0;
  double seconds_filtering = 0;
  double seconds_selecting = 0;
};

struct Sweep {
  std::vector<SweepPoint> points;
  std::size_t depth = 0;
  double seconds_counting = 0;
};

// Counts once, under the search's thresholds, and selects under each of `grid`, none looser.
Sweep sweep(const Search& search, const std::vector<Thresholds>& grid);

}  // namespace druid
