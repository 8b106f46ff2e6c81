#pragma once

#include <cstddef>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// A numeric column in one table, with its rows' frequencies if they have any.
struct NumberCells {
  Cells cells;
  std::size_t n_rows = 0;
  const double* frequencies = nullptr;
};

struct NumberCount {
  double number;
  double rows;
};

// The distinct numbers that some row holds, in increasing order. Missing cells are left out.
std::vector<NumberCount> tally_numbers(const std::vector<NumberCells>& parts, Runtime& runtime);

}  // namespace druid
