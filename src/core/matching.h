// Finds the rows of any conditions, and of their conjunctions.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "core/condition.h"
#include "core/item_rows.h"
#include "core/parts.h"

namespace druid {

using Conjunction = std::vector<Item>;

// Conjunctions, whose distinct conditions are numbered as items.
class Conjunctions {
 public:
  // Adds a conjunction with one item for each column that it mentions, in order of first mention.
  void add(const std::vector<Condition>& terms);

  std::vector<Condition> conditions;
  std::vector<Conjunction> rules;

 private:
  std::map<Condition, Item> items_;
};

// Conjunctions, with the rows to match them against.
struct CompiledRules : Conjunctions {
  std::vector<Part> parts;
};

// A block of a run's rows, with those that satisfy each item. Bit i stands for the i-th of `rows`.
struct MatchedBlock {
  RowSpan rows;
  unsigned shift = 0;
  const ItemRows& items;

  void match(const Conjunction& rule, RowSet& out) const;
};

// Shows `visit` every block of the parts, in no set order. Memory does not grow with the rows.
// `passes` is about how many set operations a visit makes.
void for_each_block(const CompiledRules& compiled, std::size_t passes, Runtime& runtime,
                    const std::function<void(const MatchedBlock&, unsigned worker)>& visit);

// Lists each rule's rows in one plain part, end to end, in the room that `allocate(n)` gives.
// Returns where each rule's rows start, and where the last end.
std::vector<int> list_rows(const CompiledRules& compiled, Runtime& runtime,
                           const std::function<int*(std::size_t)>& allocate);

}  // namespace druid
