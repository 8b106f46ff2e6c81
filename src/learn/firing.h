#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/conditions.h"

namespace druid::learn {

// Rules that are ready to be matched against one table.
struct CompiledRules {
  std::vector<EncodedTable> tables;
  ConditionSet conditions;
  std::vector<std::vector<Item>> bodies;

  std::size_t n_rows() const { return tables.front().n_rows; }
};

// Calls visit(row, rule, worker) for each rule that covers a row, or only for the first. The rule
// after the last stands for none. One worker sees all of a row's rules, in order.
template <typename Visit>
void for_each_firing(const CompiledRules& rules, bool first_only, Runtime& runtime, Visit visit) {
  const std::size_t n_rules = rules.bodies.size();
  const auto visit_block = [&](const MatchedBlock& block, unsigned worker) {
    RowSet uncovered = block.items.all();
    RowSet covered;
    const auto fire = [&](const RowSet& rows, std::size_t rule) {
      rows.for_each([&](std::size_t i) { visit(block.rows.first + i, rule, worker); });
    };
    for (std::size_t rule = 0; rule < n_rules; ++rule) {
      block.match(rules.bodies[rule], covered);
      if (first_only) covered &= uncovered;
      uncovered -= covered;
      fire(covered, rule);
    }
    fire(uncovered, n_rules);
  };
  for_each_block(rules.tables, rules.conditions, 8 * n_rules, runtime, visit_block);
}

}  // namespace druid::learn
