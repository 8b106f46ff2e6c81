#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "mine/given_rules.h"

namespace druid {

// Rules by head, and then by the share of the rows that are their hits.
class KeptRules {
 public:
  static constexpr std::size_t kMarks = 4096;

  struct Rule {
    float share;
    Item item;  // One of its items, by which most rules are ruled out unread.
    std::uint32_t number;
  };
  struct Head {
    std::vector<Rule> rules;
    RowSet marks;  // Their items, modulo kMarks.
  };
  struct Shares {
    float least = std::numeric_limits<float>::infinity();
    float most = 0;
  };

  explicit KeptRules(std::size_t n_items) : by_head_(n_items), shares_(n_items) {}

  void add(const GivenRule& rule, std::size_t number, double share) {
    Head& own = by_head_[rule.head];
    if (own.rules.empty()) {
      heads_.push_back(rule.head);
      own.marks.reset(std::min(by_head_.size(), kMarks));
    }
    const Rule added{static_cast<float>(share), rule.body->empty() ? rule.head : rule.body->back(),
                     static_cast<std::uint32_t>(number)};
    const auto is_smaller = [&](const Rule& other) { return other.share <= added.share; };
    own.rules.insert(std::partition_point(own.rules.begin(), own.rules.end(), is_smaller), added);
    own.marks.insert(added.item % kMarks);
    shares_[rule.head] = {own.rules.front().share, own.rules.back().share};
  }
  void clear() {
    for (const Item head : heads_) {
      by_head_[head].rules.clear();
      shares_[head] = {};
    }
    heads_.clear();
  }

  const std::vector<Item>& heads() const { return heads_; }
  const Head& with_head(Item head) const { return by_head_[head]; }
  Shares shares(Item head) const { return shares_[head]; }

 private:
  std::vector<Item> heads_;
  std::vector<Head> by_head_;
  std::vector<Shares> shares_;  // Apart from the rules, so that they stay in the cache.
};

}  // namespace druid
