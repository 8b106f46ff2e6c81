#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "core/condition.h"
#include "core/item_rows.h"
#include "core/runtime.h"

namespace druid {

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
