#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "core/encoded_table.h"
#include "core/item_rows.h"
#include "core/runtime.h"

namespace druid {

// Some levels of one column: those from bounds[0] to below bounds[1], from bounds[2] to below
// bounds[3], and so on.
struct Condition {
  std::uint32_t column = 0;
  std::vector<Level> bounds;

  bool operator<(const Condition& other) const {
    return std::tie(column, bounds) < std::tie(other.column, other.bounds);
  }
};

// Numbers distinct conditions as items.
class ConditionSet {
 public:
  Item add(const Condition& condition);
  // The items of a conjunction, one for each column that it mentions.
  std::vector<Item> add_conjunction(std::vector<Condition> terms);

  std::size_t size() const { return conditions_.size(); }
  const Condition& operator[](Item item) const { return conditions_[item]; }

 private:
  std::vector<Condition> conditions_;
  std::map<Condition, Item> items_;
};

// A block of a table's rows, with those that satisfy each condition. Bit i stands for the i-th row
// of `rows`.
struct MatchedBlock {
  RowSpan rows;
  const ItemRows& items;

  void match(const std::vector<Item>& body, RowSet& out) const;
};

// Shows `visit` every block of the tables, in no set order. Memory does not grow with the rows.
// `passes` is about how many set operations a visit makes.
void for_each_block(const std::vector<EncodedTable>& tables, const ConditionSet& conditions,
                    std::size_t passes, Runtime& runtime,
                    const std::function<void(const MatchedBlock&, unsigned worker)>& visit);

}  // namespace druid
