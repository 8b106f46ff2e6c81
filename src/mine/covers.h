#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "mine/folding.h"
#include "mine/item_sieve.h"
#include "mine/weighted_items.h"

namespace druid {

// A rule's cover is the items that may hold in `least` of its hits. It can fold only into a rule
// that is made of those. Each has at least the share of the hits in which it holds.
using Cover = std::vector<ItemSieve::Passed>;

// Rules with the same items, such as a rule and its converse, have one cover between them.
class Covers {
 public:
  Covers(const WeightedItems& items, const std::vector<GivenRule>& rules,
         const std::vector<FoldFacts>& facts, double least, Runtime& runtime);

  // Finds the covers of some rules, where that is cheaper than counting `n_heads` items. Those of
  // earlier rules are no longer needed.
  void prepare(std::size_t first, std::size_t end, std::size_t n_heads);

  // Empty if it is not known.
  const Cover& of(std::size_t rule) const { return sieve_ ? covers_[last_kin_[rule]] : unknown_; }

 private:
  bool make_sieve();
  std::vector<Item> list_items();
  void find_kin();
  std::uint64_t weight(Counts rows) const { return rows[0] * weights_[0] + rows[1] * weights_[1]; }
  ItemSieve::Query query(std::size_t r) const;

  const WeightedItems& items_;
  const std::vector<GivenRule>& rules_;
  const std::vector<FoldFacts>& facts_;
  double least_;
  Runtime& runtime_;
  double unit_;
  std::array<std::uint64_t, 2> weights_{};
  std::optional<ItemSieve> sieve_;
  std::vector<std::uint32_t> n_seen_;    // For each rule, the items used up to it.
  std::vector<std::uint32_t> last_kin_;  // For each rule, the last with the same items.
  std::vector<Cover> covers_;            // Each is held by that last rule.
  std::vector<std::size_t> passing_;     // Those to forget.
  Cover unknown_;
};

}  // namespace druid
