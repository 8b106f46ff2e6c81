#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/counts.h"
#include "core/runtime.h"

namespace druid {

using Level = std::uint32_t;

// Rows are read this many at a time, so that their levels stay in the nearest cache.
constexpr std::size_t kReadRows = 2048;

// Some rows of a table: a stretch of the table itself or, if `picked` is set, of that list.
struct RowSpan {
  std::size_t first = 0;
  std::size_t size = 0;
  const std::uint32_t* picked = nullptr;

  RowSpan part(std::size_t offset, std::size_t most) const {
    return {first + offset, std::min(most, size - offset), picked};
  }
};

// The host's own cells, never copied. A missing cell is NaN or the lowest integer.
struct Cells {
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  const int* integers = nullptr;
  const double* doubles = nullptr;

  double number(std::size_t row) const {
    if (integers == nullptr) return doubles[row];
    return integers[row] == kMissingInteger ? std::numeric_limits<double>::quiet_NaN()
                                            : integers[row];
  }
};

// A column as levels 0 to n_levels - 1, and n_levels for a missing cell. Each cell falls in a slot,
// and `slot_levels` gives each slot's level, the last slot being for missing cells. A category's
// slot is its code less `first_code`. A number's slot is 2i + 1 if it equals points[i], and 2i if
// it lies in the gap just below that point.
struct EncodedColumn {
  Cells cells;
  bool numeric = false;
  int first_code = 1;
  std::vector<double> points;
  std::vector<Level> slot_levels;
  Level n_levels = 0;

  void read(RowSpan rows, Level* out) const { read_as(rows, slot_levels.data(), out); }
  // Reads with another value in the place of each slot's level.
  void read_as(RowSpan rows, const std::uint32_t* slot_values, std::uint32_t* out) const;
};

struct EncodedTable {
  std::size_t n_rows = 0;
  std::vector<EncodedColumn> columns;

  RowSpan rows() const { return {0, n_rows, nullptr}; }
};

}  // namespace druid
