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

// Counts once, under `loosest`, and then selects under each of `grid`, none of which is looser.
Sweep sweep(const Vocabulary& vocabulary, const Settings& loosest,
            const std::vector<Thresholds>& grid, CountSource& source, Runtime& runtime);

}  // namespace druid
