// Where the search may cut a column of numbers.
#pragma once

#include <vector>

#include "core/parts.h"
#include "core/round_numbers.h"

namespace druid::fit {

// The `points` and the level of each slot, as in EncodedColumn, but without the missing slot.
struct Cuts {
  std::vector<double> points;
  std::vector<Level> slot_levels{0};
};

// About a hundred round cuts, closer together in the tails. A value that is far commoner than its
// neighbours, such as a sentinel, gets a level of its own. Where the populations' ranges do not
// overlap, as with the dates of two months, there is a cut between them.
//
// Each part's table has the one column, of which only the cells are read.
Cuts choose_cuts(const std::vector<Part>& parts, Scale scale, Runtime& runtime);

}  // namespace druid::fit
