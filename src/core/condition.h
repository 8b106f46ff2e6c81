#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// Some levels of one column: those from bounds[0] to below bounds[1], from bounds[2] to below
// bounds[3], and so on. A missing cell has the level n_levels.
struct Condition {
  std::uint32_t column = 0;
  std::vector<Level> bounds;

  bool operator<(const Condition& other) const {
    return std::tie(column, bounds) < std::tie(other.column, other.bounds);
  }
};

}  // namespace druid
