#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

#include "mine/given_rules.h"

namespace druid {

// The rows of every item, weighted so that each population adds up to 1.
struct WeightedItems {
  struct Block {
    ItemRows items;
    unsigned shift;

    // The result may be put in `room`.
    const RowSet& hits(const GivenRule& rule, RowSet& room) const {
      return narrow(items.entry(rule.head).marked, *rule.body, rule.body->size(), room);
    }
    // Counts the `rows` in which `body` holds.
    Counts count(const RowSet& rows, const Conjunction& body, RowSet& room) const {
      if (body.empty()) return items.count(rows);
      Counts counted;
      items.count(narrow(rows, body, body.size() - 1, room), &body.back(), 1, &counted);
      return counted;
    }

   private:
    const RowSet& narrow(const RowSet& rows, const Conjunction& body, std::size_t n,
                         RowSet& room) const {
      const RowSet* common = &rows;
      for (std::size_t i = 0; i < n; ++i) {
        room.assign_intersection(*common, items.entry(body[i]).marked);
        common = &room;
      }
      return *common;
    }
  };

  WeightedItems(const CompiledRules& compiled, Counts sizes, Runtime& runtime)
      : n_items(compiled.conditions.size()),
        per_row{1 / as_double(sizes[0]), 1 / as_double(sizes[1])} {
    std::mutex adding;
    for_each_block(compiled, n_items, runtime, [&](const MatchedBlock& block, unsigned) {
      runtime.charge(as_double(n_items * block.items.n_words() * sizeof(Word)));
      Block copy{block.items, block.shift};
      const std::lock_guard<std::mutex> lock(adding);
      n_words += block.items.n_words();
      blocks.push_back(std::move(copy));
    });
  }

  double share(Counts rows) const {
    return as_double(rows[0]) * per_row[0] + as_double(rows[1]) * per_row[1];
  }

  std::size_t n_items;
  std::array<double, 2> per_row;
  std::vector<Block> blocks;
  std::size_t n_words = 0;
};

}  // namespace druid
