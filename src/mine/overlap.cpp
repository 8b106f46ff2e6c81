#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "mine/folding.h"

namespace druid {
namespace {

// The hits of one rule at a time, and how far they overlap with items and with other rules.
class HitShares {
 public:
  HitShares(const CompiledRules& compiled, Counts sizes, Runtime& runtime)
      : sizes_(sizes), with_item_(compiled.conditions.size()) {
    std::mutex adding;
    for_each_block(compiled, with_item_.size(), runtime, [&](const MatchedBlock& block, unsigned) {
      runtime.charge(as_double(with_item_.size() * block.items.n_words() * sizeof(Word)));
      Block copy{block.items, {}};
      const std::lock_guard<std::mutex> lock(adding);
      blocks_.push_back(std::move(copy));
    });
  }

  // Returns the share of the rule's own hits.
  double turn_to(const GivenRule& rule) {
    ++turn_;
    Counts rows;
    for (Block& block : blocks_) {
      block.hits = block.items.entry(rule.head).marked;
      for (const Item item : rule.body) block.hits &= block.items.entry(item).marked;
      rows += block.items.count(block.hits);
    }
    return share(rows);
  }

  double with(Item item) {
    auto& [turn, known] = with_item_[item];
    if (turn != turn_) {
      Counts rows;
      for (const Block& block : blocks_) rows += count(block, block.hits, item);
      turn = turn_;
      known = share(rows);
    }
    return known;
  }

  double with(const GivenRule& other) {
    Counts rows;
    for (const Block& block : blocks_) {
      const RowSet* common = &block.hits;
      for (const Item item : other.body) {
        common_.assign_intersection(*common, block.items.entry(item).marked);
        common = &common_;
      }
      rows += count(block, *common, other.head);
    }
    return share(rows);
  }

 private:
  struct Block {
    ItemRows items;
    RowSet hits;
  };

  static Counts count(const Block& block, const RowSet& rows, Item item) {
    Counts counted;
    block.items.count(rows, &item, 1, &counted);
    return counted;
  }
  double share(Counts rows) const {
    return as_double(rows[0]) / as_double(sizes_[0]) + as_double(rows[1]) / as_double(sizes_[1]);
  }

  Counts sizes_;
  std::vector<Block> blocks_;
  std::vector<std::pair<std::size_t, double>> with_item_;
  std::size_t turn_ = 0;
  RowSet common_;
};

// Whether `whole` has every condition of `part`, in its body or as its head, and more.
bool is_part_of(const GivenRule& part, const GivenRule& whole) {
  const auto is_in_whole = [&](Item item) {
    return item == whole.head || std::count(whole.body.begin(), whole.body.end(), item) > 0;
  };
  return part.body.size() < whole.body.size() && is_in_whole(part.head) &&
         std::all_of(part.body.begin(), part.body.end(), is_in_whole);
}

}  // namespace

std::vector<Fold> fold_overlaps(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                                const std::vector<int>& directions,
                                const std::vector<bool>& needs_body, Counts sizes, double overlap,
                                Runtime& runtime) {
  if (rules.empty()) return {};
  constexpr double kRounding = 1e-13;
  const double least = overlap * (1 - kRounding);
  HitShares hits(compiled, sizes, runtime);
  std::vector<Fold> folds(rules.size());
  std::vector<double> shares(rules.size());
  // The kept rules, by direction and head.
  std::map<int, std::map<Item, std::vector<std::size_t>>> kept;
  runtime.begin_stage("Folding rules", rules.size());
  for (std::size_t r = 0; r < rules.size(); ++r) {
    const double own = shares[r] = hits.turn_to(rules[r]);
    Fold& fold = folds[r] = {r, false};
    for (const auto& [head, others] : kept[directions[r]]) {
      for (const std::size_t other : others) {
        if (other > fold.into) break;
        // The share in common is at most the other rule's, and at most that with any of its items.
        const bool has_own_head = head == rules[r].head;
        const double needed = least * (has_own_head ? own : std::max(own, shares[other]));
        if (std::min(own, shares[other]) < needed) continue;
        if (hits.with(head) < least * own) break;
        const Conjunction& body = rules[other].body;
        const auto is_too_rare = [&](Item item) { return hits.with(item) < needed; };
        if (is_too_rare(head) || std::any_of(body.begin(), body.end(), is_too_rare)) continue;
        if (needs_body[r] && is_part_of(rules[other], rules[r])) continue;
        const double both = hits.with(rules[other]);
        const bool is_alike = both >= least * (own + shares[other] - both);
        const bool is_inside = has_own_head && both >= needed;
        if (both > 0 && (is_alike || is_inside)) fold = {other, !is_alike};
      }
    }
    if (fold.into == r) kept[directions[r]][rules[r].head].push_back(r);
    runtime.advance(1);
    runtime.check();
  }
  return folds;
}

}  // namespace druid
