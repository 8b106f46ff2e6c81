#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/encoded_table.h"
#include "mine/vocabulary.h"

namespace druid {

using CodeBuffer = std::array<std::uint32_t, kReadRows>;

// Reads tables by item. A cell's code is 0 if it satisfies no item, and otherwise its item's place
// in the column's list, from 1.
class ItemCodes {
 public:
  struct Column {
    std::uint32_t index;  // In the tables.
    std::vector<Item> items;
    std::vector<std::vector<std::uint32_t>> slot_codes;  // For each table.
  };

  ItemCodes(const std::vector<EncodedTable>& tables, const Vocabulary& vocabulary);

  const std::vector<EncodedTable>& tables() const { return tables_; }
  // Only those that have items.
  const std::vector<Column>& columns() const { return columns_; }

  void read(const Column& column, const EncodedTable& table, RowSpan rows, CodeBuffer& out) const {
    const std::vector<std::uint32_t>& codes = column.slot_codes[&table - tables_.data()];
    table.columns[column.index].read_as(rows, codes.data(), out.data());
  }

 private:
  const std::vector<EncodedTable>& tables_;
  std::vector<Column> columns_;
};

}  // namespace druid
