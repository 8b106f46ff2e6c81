#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/unfilled_array.h"
#include "mine/folding.h"
#include "mine/weighted_items.h"

namespace druid {

// The rules that are neither kept nor folded yet, listed by direction and head. A list has the
// rules with the smallest share of the rows first, and may still hold a few that have been closed.
class OpenRules {
 public:
  struct Rule {
    float share;
    Item item;  // One of its items, by which most rules are ruled out unread.
    std::uint32_t number;
  };
  struct Shares {
    float least = std::numeric_limits<float>::infinity();
    float most = -1;
  };

  OpenRules(const WeightedItems& items, const std::vector<GivenRule>& rules,
            const std::vector<FoldFacts>& facts, Runtime& runtime)
      : n_items_(items.n_items),
        lists_(FoldFacts::kDirections * n_items_),
        shares_(lists_.size()),
        n_closed_(lists_.size()),
        details_(rules.size()),
        is_open_(RowSet::all(rules.size())) {
    for (std::uint32_t r = 0; r < rules.size(); ++r) {
      const Item head = rules[r].head;
      const Conjunction& body = *rules[r].body;
      lists_[list_of(facts[r].direction, head)].push_back(
          {static_cast<float>(items.share(facts[r].hits)), body.empty() ? head : body.back(), r});
      details_[r] = {&body, ~Word{0}};
    }
    runtime.for_each(FoldFacts::kDirections, as_double(rules.size()) * 50,
                     [&](std::size_t direction, unsigned /*worker*/) {
                       for (Item head = 0; head < n_items_; ++head) sort(list_of(direction, head));
                     });
  }

  std::size_t list_of(std::size_t direction, Item head) const {
    return direction * n_items_ + head;
  }
  const std::vector<Rule>& rules(std::size_t list) const { return lists_[list]; }
  // Most scans end within a few cache lines, before the processor would read ahead by itself.
  void prefetch(std::size_t list) const {
    constexpr std::size_t kRulesPerLine = 64 / sizeof(Rule);
    const std::vector<Rule>& own = lists_[list];
#pragma GCC unroll 4
    for (std::size_t line = 0; line < 4; ++line) {
      __builtin_prefetch(own.data() + std::min(line * kRulesPerLine, own.size()));
    }
  }
  const Conjunction& body(std::size_t number) const { return *details_[number].body; }
  Shares shares(std::size_t list) const { return shares_[list]; }
  bool is_open(std::size_t number) const { return is_open_.contains(number); }

  // A rule's signature has the bit of every item that holds in enough of its hits to fold it, and
  // all bits until those are known.
  static Word bit_of(Item item) { return Word{1} << item % kWordBits; }
  bool may_fold_into(std::size_t number, Word bits) const {
    return is_open(number) && (bits & ~details_[number].signature) == 0;
  }
  void sign(std::size_t number, Word signature) { details_[number].signature = signature; }

  void close(std::size_t number, std::size_t list) {
    is_open_.erase(number);
    std::vector<Rule>& own = lists_[list];
    if (8 * ++n_closed_[list] < own.size()) return;
    const auto is_closed = [&](const Rule& rule) { return !is_open(rule.number); };
    own.erase(std::remove_if(own.begin(), own.end(), is_closed), own.end());
    n_closed_[list] = 0;
    note_shares(list);
  }

 private:
  // Kept out of the lists, which are read far more often.
  struct Details {
    const Conjunction* body;
    Word signature;
  };

  void sort(std::size_t list) {
    std::sort(lists_[list].begin(), lists_[list].end(),
              [](const Rule& a, const Rule& b) { return a.share < b.share; });
    note_shares(list);
  }
  void note_shares(std::size_t list) {
    const std::vector<Rule>& own = lists_[list];
    shares_[list] = own.empty() ? Shares{} : Shares{own.front().share, own.back().share};
  }

  std::size_t n_items_;
  std::vector<std::vector<Rule>> lists_;
  std::vector<Shares> shares_;  // Apart from the lists, so that they stay in the cache.
  std::vector<std::size_t> n_closed_;
  UnfilledArray<Details> details_;
  RowSet is_open_;
};

}  // namespace druid
