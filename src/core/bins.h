// Ways to cut a column of numbers into levels. None parts the rounded copies of one number.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/distribution.h"
#include "core/number_copies.h"

namespace druid {

// The `points` and the level of each slot, as in EncodedColumn, but without the missing slot.
struct Cuts {
  static constexpr Level kNoLevel = ~Level{0};

  std::vector<double> points;
  std::vector<Level> slot_levels{0};
};

// A level for each value, unless there are more than `most`. The gaps between values have none.
std::optional<Cuts> cut_at_values(Distribution& distribution, Scale scale, std::size_t most);

// Up to `bins` levels with about equal rows, at round numbers. A value that fills most rows gets a
// further level, and the rest are ranked without it.
Cuts cut_at_quantiles(Distribution& distribution, Scale scale, std::size_t bins);

// A level starts at each of `points`.
Cuts cut_at_points(Distribution& distribution, Scale scale, const std::vector<double>& points);

}  // namespace druid
