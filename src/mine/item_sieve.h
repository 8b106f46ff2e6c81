#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/item_rows.h"
#include "core/runtime.h"

namespace druid {

// Finds which of many items hold in enough of a few rows. It keeps each row's items as bits, and
// adds up those rows alone, for all items at once.
class ItemSieve {
 public:
  // Rows that all have the same weight.
  struct Block {
    const ItemRows& items;  // All marked.
    const RowSet& rows;     // Those to add up, which the caller changes between calls of sift().
    std::uint64_t weight;
  };

  ItemSieve(std::vector<Block> blocks, std::size_t n_items, Runtime& runtime);

  // The items whose rows, among those of the blocks, weigh at least `least`.
  const RowSet& sift(std::uint64_t least);

  static double bytes(const std::vector<Block>& blocks, std::size_t n_items);
  // About how many words could be counted in the time that sift() takes.
  static std::size_t cost(std::size_t n_rows, std::size_t n_blocks, std::size_t n_items);

 private:
  std::vector<Block> blocks_;
  std::size_t row_words_;
  ScopedCharge charge_;
  std::vector<AlignedWords> by_row_;              // For each block, `row_words_` for each row.
  std::vector<std::vector<const Word*>> picked_;  // For each block.
  AlignedWords no_items_;
  AlignedWords sums_;
  RowSet passed_;
};

}  // namespace druid
