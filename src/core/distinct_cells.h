#pragma once

#include <optional>
#include <vector>

#include "core/parts.h"

namespace druid {

// What tells an identifier from other whole numbers or codes.
struct DistinctCells {
  double known = 0;  // Rows, with their frequencies.
  double low = 0;
  double high = 0;
  double distinct = 0;
  double distinct_within = 0;  // The sum over the populations.
};

// Of the first column of each part, of which only the cells are read. Null unless all are whole.
std::optional<DistinctCells> count_distinct(const std::vector<Part>& parts, Runtime& runtime);

}  // namespace druid
