#pragma once

#include <array>
#include <cstdint>
#include <vector>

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

}  // namespace druid
