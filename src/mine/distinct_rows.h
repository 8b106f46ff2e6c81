#pragma once

#include <cstddef>
#include <vector>

#include "core/parts.h"
#include "core/runtime.h"
#include "mine/item_codes.h"

namespace druid {

struct DistinctRows {
  std::vector<RowRun> runs;
  std::size_t count = 0;
};

// Merges the rows of each population that have the same codes into one, with their total frequency.
DistinctRows merge_rows(const ItemCodes& codes, Runtime& runtime);

}  // namespace druid
