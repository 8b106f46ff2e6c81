#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "mine/given_rules.h"
#include "mine/item_sieve.h"
#include "mine/weighted_items.h"

namespace druid {

// The items that hold in enough of a rule's hits, each with a bound on its share in common with
// them. No rule has more in common with it than any of that rule's items has.
using Cover = std::vector<ItemSieve::Passed>;

class Covers {
 public:
  struct Query {
    const GivenRule* rule = nullptr;
    Counts hits;
    double enough = 0;
  };

  // Only the items of `rules` are looked for.
  Covers(const WeightedItems& items, const std::vector<GivenRule>& rules, Runtime& runtime);

  // Queries that are asked together share the cache.
  std::vector<Cover> find(const std::vector<Query>& queries) const {
    return sieve_ ? sift(queries) : count(queries);
  }

 private:
  std::vector<Cover> sift(const std::vector<Query>& queries) const;
  std::vector<Cover> count(const std::vector<Query>& queries) const;

  const WeightedItems& items_;
  Runtime& runtime_;
  std::vector<Item> used_;
  double unit_;  // The sieve's weights are whole multiples of this, rounded up.
  std::array<std::uint64_t, 2> weights_{};
  std::optional<ItemSieve> sieve_;
};

}  // namespace druid
