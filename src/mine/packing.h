// The miner's own view of the parts: each cell as the item that it satisfies, equal rows merged,
// and each item's rows packed as bits.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/item_rows.h"
#include "core/parts.h"
#include "mine/vocabulary.h"

namespace druid {

using CodeBuffer = std::array<std::uint32_t, kReadRows>;

// Reads parts by item. A cell's code is 0 if it satisfies no item, and otherwise its item's place
// in the column's list, from 1.
class ItemCodes {
 public:
  struct Column {
    std::uint32_t index;  // In the parts' tables.
    std::vector<Item> items;
    std::vector<std::vector<std::uint32_t>> slot_codes;  // For each part.
  };

  ItemCodes(const std::vector<Part>& parts, const Vocabulary& vocabulary);

  const std::vector<Part>& parts() const { return parts_; }
  // Only those that have items.
  const std::vector<Column>& columns() const { return columns_; }

  void read(const Column& column, const Part& part, RowSpan rows, CodeBuffer& out) const {
    const std::vector<std::uint32_t>& codes = column.slot_codes[&part - parts_.data()];
    part.table.columns[column.index].read_as(rows, codes.data(), out.data());
  }

 private:
  const std::vector<Part>& parts_;
  std::vector<Column> columns_;
};

struct DistinctRows {
  std::vector<RowRun> runs;
  std::size_t count = 0;
};

// Merges the rows of each population that have the same codes into one, with their total frequency.
DistinctRows merge_rows(const ItemCodes& codes, Runtime& runtime);

// Fills `packed`, and returns the bytes that it takes, which it charges to the runtime.
double pack_rows(const std::vector<RowRun>& runs, const ItemCodes& codes,
                 const Vocabulary& vocabulary, Runtime& runtime, ItemRows& packed);

}  // namespace druid
