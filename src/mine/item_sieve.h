#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/matching.h"

namespace druid {

// Finds which of many items hold in most of a conjunction's rows. It keeps the items that each row
// lacks as bits, and adds up the conjunction's rows alone, for a vector of items at once, until all
// of those items are lacking too often.
class ItemSieve {
 public:
  static constexpr std::size_t kVectorItems = kVectorWords * kWordBits;

  // Rows that all have the same weight.
  struct Block {
    const ItemRows& items;  // All marked.
    std::uint64_t weight;
  };
  struct Query {
    Conjunction items;
    std::uint64_t weight = 0;        // Of its rows.
    std::uint64_t most_lacking = 0;  // The weight of those in which an item may be lacking.
  };
  struct Passed {
    Passed(Item own, double share) : item(own), most(static_cast<float>(share * (1 + 1e-6))) {}

    Item item;
    float most;  // The weight of the rows in which it holds, times the unit and rounded up.
  };

  ItemSieve(const std::vector<Block>& blocks, double unit, std::vector<Item> items,
            Runtime& runtime);

  // For each query, its own items and those that pass. Queries that are asked together
  // share the cache.
  std::vector<std::vector<Passed>> sift(const std::vector<Query>& queries, Runtime& runtime) const;

  static double bytes(const std::vector<Block>& blocks, std::size_t n_items);

 private:
  // Few enough of a block's rows for a vector of items to stay in the cache.
  struct Tile {
    Block block;
    std::size_t first_word;
    std::size_t n_words;
    // For each vector of items, a vector for each row and then an empty one.
    AlignedWords lacking;

    const Word* rows_of(Item item) const {
      return block.items.entry(item).marked.words() + first_word;
    }
    std::size_t stride() const { return (n_words * kWordBits + 1) * kVectorWords; }
  };
  class Sums;

  void fill(Tile& tile) const;

  double unit_;
  std::vector<Item> items_;
  std::vector<std::size_t> places_;  // Of each item among them.
  ScopedCharge charge_;
  std::vector<Tile> tiles_;
};

}  // namespace druid
