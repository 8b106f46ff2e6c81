#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/counts.h"
#include "core/row_set.h"

namespace druid {

// An item is a condition on one column, known by its number.
using Item = std::uint32_t;
constexpr Item kNoItem = std::numeric_limits<Item>::max();

// The rows that satisfy each item, in both populations at once. The rows of one word all carry the
// same weight, 1 << shift (see RowRun). A rare item lists its rows instead of marking them, which
// keeps columns with very many values linear in size.
class ItemRows {
 public:
  struct Entry {
    RowSet marked;  // Spans no rows if the item is listed.
    std::vector<std::uint32_t> listed;

    bool is_listed() const { return marked.n_words() == 0; }
  };
  struct Stretch {
    std::size_t n_rows;
    unsigned shift;
  };

  // Lays the stretches end to end, each from the start of a word. The entries are then the
  // caller's to fill.
  void lay_out(const std::vector<Stretch>& stretches, std::size_t n_items);
  Entry& entry(Item item) { return entries_[item]; }
  const Entry& entry(Item item) const { return entries_[item]; }

  const RowSet& all() const { return all_; }
  std::size_t n_words() const { return all_.n_words(); }
  std::size_t n_positions() const { return n_words() * kWordBits; }

  // `out` must not be `rows`.
  void intersect(const RowSet& rows, Item item, RowSet& out) const;
  // For each item, the weight of the rows among `rows` that satisfy it.
  void count(const RowSet& rows, const Item* items, std::size_t n_items, Counts* out) const;
  Counts count(const RowSet& rows) const;

  // Becomes `source` with only the given rows, closed up. Only `items` are carried over.
  void assign_subset(const ItemRows& source, const RowSet& rows, const std::vector<Item>& items);

 private:
  RowSet all_;
  AlignedWords shifts_;
  std::vector<Entry> entries_;
};

}  // namespace druid
