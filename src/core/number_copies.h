// One number comes back as several after a CSV file, other arithmetic or single precision.
#pragma once

#include <cstddef>
#include <vector>

#include "core/number_tally.h"
#include "core/round_numbers.h"

namespace druid {

constexpr std::size_t kMostCopies = 8;

// One value: a number, or the lowest and the highest of its copies.
struct Copies {
  double low;
  double high;
  double rows;
};

// Numbers are copies if rounding could explain their differences, and all other numbers are much
// further away. So a column that is measured that finely keeps its values.
std::vector<Copies> merge_copies(const std::vector<NumberCount>& tally, Scale scale);

}  // namespace druid
