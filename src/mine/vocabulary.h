#pragma once

#include <cstdint>
#include <vector>

#include "core/condition.h"
#include "core/item_rows.h"
#include "mine/settings.h"

namespace druid {

// What the search must know of a column before it starts.
struct ColumnProfile {
  std::vector<Counts> level_rows;  // Missing last.
  double n_values = 0;             // Observed in either population.
  bool in_bodies = true;
  bool in_heads = true;
};

// The conditions that can appear in a rule, numbered as items. Those that can stand in a body come
// first, the rarest first, which keeps the lattice's branches short of rows.
class Vocabulary {
 public:
  // A condition of one level, packed.
  struct Entry {
    std::uint32_t column = 0;
    Level level = 0;
    Counts rows;

    Condition condition() const { return {column, {level, level + 1}}; }
  };
  struct HeadColumn {
    std::uint32_t column;
    Item missing;  // The rows in which the column is missing, or kNoItem.
    std::vector<Item> heads;
  };

  Vocabulary(const std::vector<ColumnProfile>& columns, Counts totals, const Settings& settings);

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](Item item) const { return entries_[item]; }
  // The item for a level, or kNoItem.
  Item find(std::uint32_t column, Level level) const;
  Item n_body_items() const { return n_body_items_; }
  const std::vector<HeadColumn>& head_columns() const { return head_columns_; }
  Counts totals() const { return totals_; }
  Item missing_item(std::uint32_t column) const { return columns_[column].missing; }

  // How many heads a column offers, counting those too rare to be items.
  double n_heads(std::uint32_t column) const { return columns_[column].n_heads; }
  double n_heads() const { return n_heads_; }
  // Whether some column that may be a head is known in both populations.
  bool has_known_head() const { return has_known_head_; }

  // A condition that holds in every row is in no outstanding body and links no rules that were not
  // linked already, so it is left out of bodies unless all discriminating rules are wanted.
  bool is_left_out(std::uint32_t column) const { return columns_[column].left_out; }
  std::size_t n_left_out() const { return n_left_out_; }
  std::size_t n_left_out_heads() const { return n_left_out_heads_; }

 private:
  struct Column {
    double n_heads = 0;
    Item missing = kNoItem;
    bool left_out = false;
  };

  void add_body_items(const std::vector<ColumnProfile>& columns, const Settings& settings);
  void add_heads(std::uint32_t column, const ColumnProfile& profile,
                 const std::vector<Item>& body_items, const Thresholds& thresholds);
  Item add(std::uint32_t column, Level level, Counts rows);

  Counts totals_;
  std::vector<Entry> entries_;
  std::vector<Column> columns_;
  std::vector<HeadColumn> head_columns_;
  Item n_body_items_ = 0;
  double n_heads_ = 0;
  bool has_known_head_ = false;
  std::size_t n_left_out_ = 0;
  std::size_t n_left_out_heads_ = 0;
};

}  // namespace druid
