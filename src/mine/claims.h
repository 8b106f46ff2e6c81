#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mine/covers.h"
#include "mine/open_rules.h"

namespace druid {

// An open rule that folds into another, if that is kept and no earlier rule takes it.
struct Claim {
  std::uint32_t number;
  bool is_narrower;
};

// Finds the open rules that would fold into others. Each thread has its own.
class alignas(64) ClaimFinder {
 public:
  ClaimFinder(const WeightedItems& items, const std::vector<GivenRule>& rules,
              const std::vector<FoldFacts>& facts, const Covers& covers, const OpenRules& open,
              double least)
      : items_(items),
        rules_(rules),
        facts_(facts),
        covers_(covers),
        open_(open),
        least_(least),
        covered_(items.n_items) {}

  // The rules that were counted in vain for a claim by their own head.
  std::vector<std::uint32_t> missed;

  // The claims of n rules.
  void find(const std::size_t* numbers, std::size_t n, std::vector<Claim>* claims,
            Runtime& runtime);

 private:
  // What an open rule must have in common with the claiming one, allowing for floats.
  struct Need {
    float fixed;
    float per_share;

    bool is_met(float common, float share) const { return common > fixed + per_share * share; }
  };
  struct Candidate {
    OpenRules::Rule rule;
    Item head;
    const Conjunction* body;
    Counts common;
  };

  std::size_t list_of(std::size_t k, Item head) const {
    return open_.list_of(facts_[k].direction, head);
  }
  double share(std::size_t rule) const { return items_.share(facts_[rule].hits); }

  Need need(std::size_t k, Item head) const;
  void list_candidates(std::size_t k, const Cover& cover, std::vector<Candidate>& candidates);
  void scan(std::size_t k, Item head, float smallest, Need need,
            std::vector<Candidate>& candidates) const;
  void count_common(const WeightedItems::Block& block, std::size_t k,
                    std::vector<Candidate>& candidates);
  void judge(std::size_t k, const Candidate& candidate, std::vector<Claim>& claims);

  const WeightedItems& items_;
  const std::vector<GivenRule>& rules_;
  const std::vector<FoldFacts>& facts_;
  const Covers& covers_;
  const OpenRules& open_;
  double least_;
  std::vector<float> covered_;  // For each item, its `most` in the cover, or 0.
  Word bits_ = 0;               // Of the claiming rule's body.
  std::vector<Item> heads_;
  std::vector<std::vector<Candidate>> candidates_;
  std::vector<Item> lone_items_;
  std::vector<Counts> counted_;
  RowSet hits_;
  RowSet with_head_;
  RowSet common_;
};

}  // namespace druid
