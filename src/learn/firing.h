// Applies rules to the rows of one plain part. Matrices are by column.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/matching.h"

namespace druid::learn {

// The rule that covers each level, if the rules divide up one column, and otherwise nothing. 1R's
// do, and they can be as many as a tenth of the rows.
inline std::vector<std::uint32_t> rule_of_each_level(const CompiledRules& compiled) {
  if (compiled.conditions.empty()) return {};
  const std::uint32_t column = compiled.conditions.front().column;
  const auto none = static_cast<std::uint32_t>(compiled.rules.size());
  std::vector<std::uint32_t> rules(compiled.parts.front().table.columns[column].n_levels + 1, none);
  for (std::uint32_t rule = 0; rule < none; ++rule) {
    if (compiled.rules[rule].size() != 1) return {};
    const Condition& condition = compiled.conditions[compiled.rules[rule].front()];
    if (condition.column != column) return {};
    for (std::size_t i = 0; i < condition.bounds.size(); i += 2) {
      const std::size_t end = std::min<std::size_t>(condition.bounds[i + 1], rules.size());
      for (std::size_t level = condition.bounds[i]; level < end; ++level) {
        if (std::exchange(rules[level], rule) != none) return {};
      }
    }
  }
  return rules;
}

// Calls visit(row, rule, worker) for each rule that covers a row, or only for the first. The rule
// after the last stands for none. One worker sees all of a row's rules, in order.
template <typename Visit>
void for_each_firing(const CompiledRules& compiled, bool first_only, Runtime& runtime,
                     Visit visit) {
  if (const std::vector<std::uint32_t> rules = rule_of_each_level(compiled); !rules.empty()) {
    const EncodedTable& table = compiled.parts.front().table;
    const auto look_up = [&](std::size_t block, unsigned worker) {
      const RowSpan rows = table.rows().part(block * kReadRows, kReadRows);
      std::array<Level, kReadRows> levels{};
      table.columns[compiled.conditions.front().column].read(rows, levels.data());
      for (std::size_t i = 0; i < rows.size; ++i) visit(rows.first + i, rules[levels[i]], worker);
    };
    runtime.for_each(divide_up(table.n_rows, kReadRows), as_double(table.n_rows) * 5, look_up);
    return;
  }
  const std::size_t n_rules = compiled.rules.size();
  for_each_block(compiled, 8 * n_rules, runtime, [&](const MatchedBlock& block, unsigned worker) {
    RowSet uncovered = block.items.all();
    RowSet covered;
    const auto fire = [&](const RowSet& rows, std::size_t rule) {
      rows.for_each([&](std::size_t i) { visit(block.rows.first + i, rule, worker); });
    };
    for (std::size_t rule = 0; rule < n_rules; ++rule) {
      block.match(compiled.rules[rule], covered);
      if (first_only) covered &= uncovered;
      uncovered -= covered;
      fire(covered, rule);
    }
    fire(uncovered, n_rules);
  });
}

// Adds to each row of `sums` the rows of `votes` whose rules cover it.
inline void sum_votes(const CompiledRules& compiled, const double* votes, std::size_t n_classes,
                      double* sums, Runtime& runtime) {
  const std::size_t n_rules = compiled.rules.size();
  std::vector<std::vector<std::pair<double*, double>>> ballots(n_rules + 1);
  for (std::size_t i = 0; i < n_rules * n_classes; ++i) {
    double* column = sums + i / n_rules * compiled.parts.front().table.n_rows;
    if (votes[i] != 0) ballots[i % n_rules].emplace_back(column, votes[i]);
  }
  for_each_firing(compiled, false, runtime, [&](std::size_t row, std::size_t rule, unsigned) {
    for (const auto& [column, vote] : ballots[rule]) column[row] += vote;
  });
}

// The weight of each class (from 1) among each rule's rows, and last among the rows of no rule.
inline std::vector<double> count_classes(const CompiledRules& compiled, const int* classes,
                                         std::size_t n_classes, const double* weights,
                                         bool first_only, Runtime& runtime) {
  const std::size_t height = compiled.rules.size() + 1;
  std::vector<std::vector<double>> sums(runtime.threads(), std::vector<double>(height * n_classes));
  const auto add = [&](std::size_t row, std::size_t rule, unsigned worker) {
    sums[worker][(classes[row] - 1) * height + rule] += weights == nullptr ? 1 : weights[row];
  };
  for_each_firing(compiled, first_only, runtime, add);
  for (; sums.size() > 1; sums.pop_back()) {
    for (std::size_t i = 0; i < height * n_classes; ++i) sums.front()[i] += sums.back()[i];
  }
  return sums.front();
}

}  // namespace druid::learn
