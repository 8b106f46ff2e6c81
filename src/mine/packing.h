#pragma once

#include <vector>

#include "core/item_rows.h"
#include "core/parts.h"
#include "core/runtime.h"
#include "mine/item_codes.h"

namespace druid {

// Fills `packed`, and returns the bytes that it takes, which it charges to the runtime.
double pack_rows(const std::vector<RowRun>& runs, const ItemCodes& codes,
                 const Vocabulary& vocabulary, Runtime& runtime, ItemRows& packed);

}  // namespace druid
