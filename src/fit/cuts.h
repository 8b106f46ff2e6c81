// Where the search may cut a column of numbers.
#pragma once

#include <vector>

#include "core/bins.h"
#include "core/parts.h"

namespace druid::fit {

// About a hundred round cuts, closer together in the tails. A value that is far commoner than its
// neighbours, such as a sentinel, gets a level of its own. Where the populations' ranges do not
// overlap, as with the dates of two months, there is a cut between them.
//
// Each part's table has the one column, of which only the cells are read.
Cuts choose_cuts(const std::vector<Part>& parts, Scale scale, Runtime& runtime);

}  // namespace druid::fit
