// Adds up slopes by the codes of columns: the inner loops of the search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fit/dataset.h"
#include "fit/gain.h"

namespace druid::fit {

// The sums at each code of a column, missing last.
using Tally = std::vector<Sums>;

// For each of `columns`, among some rows.
std::vector<Tally> tally_columns(const Dataset& data, const Slope* slopes, const RowSet& rows,
                                 const std::vector<std::uint32_t>& columns);

// Among all rows, by two columns' coarse bins: a row of the second's for each of the first's.
Tally tally_pair(const Dataset& data, const Slope* slopes, std::uint32_t first,
                 std::uint32_t second);

}  // namespace druid::fit
