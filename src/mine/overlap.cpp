#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include "mine/folding.h"

namespace druid {
namespace {

constexpr std::size_t kBatch = 32;

// The hits of one rule at a time, and how far they overlap with items and with other rules.
class HitShares {
 public:
  HitShares(const CompiledRules& compiled, Counts sizes, Runtime& runtime)
      : per_row_{1 / as_double(sizes[0]), 1 / as_double(sizes[1])},
        with_item_(compiled.conditions.size()) {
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

  // The same for up to kBatch items, in one pass.
  void with(const Item* items, std::size_t n_items, double* shares) const {
    std::array<Counts, kBatch> rows{};
    std::array<Counts, kBatch> counted{};
    for (const Block& block : blocks_) {
      block.items.count(block.hits, items, n_items, counted.data());
      for (std::size_t i = 0; i < n_items; ++i) rows[i] += counted[i];
    }
    for (std::size_t i = 0; i < n_items; ++i) shares[i] = share(rows[i]);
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
    return as_double(rows[0]) * per_row_[0] + as_double(rows[1]) * per_row_[1];
  }

  std::array<double, 2> per_row_;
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

// The kept rules of one direction, by head, in the order of each head's first rule.
struct KeptRules {
  std::vector<Item> heads;
  std::vector<std::vector<std::size_t>> rules;
  std::map<Item, std::size_t> places;

  void add(Item head, std::size_t rule) {
    const auto [place, is_new] = places.try_emplace(head, heads.size());
    if (is_new) {
      heads.push_back(head);
      rules.emplace_back();
    }
    rules[place->second].push_back(rule);
  }
};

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
  std::map<int, KeptRules> by_direction;
  std::array<double, kBatch> with_heads{};
  runtime.begin_stage("Folding rules", rules.size());
  for (std::size_t r = 0; r < rules.size(); ++r) {
    const double own = shares[r] = hits.turn_to(rules[r]);
    Fold& fold = folds[r] = {r, false};
    // The share in common is at most either rule's, and at most that with any item of the other.
    const auto try_rule = [&](std::size_t other, double with_head) {
      const bool has_own_head = rules[other].head == rules[r].head;
      const double needed = least * (has_own_head ? own : std::max(own, shares[other]));
      if (std::min(with_head, shares[other]) < needed) return;
      for (const Item item : rules[other].body) {
        if (hits.with(item) < needed) return;
      }
      if (needs_body[r] && is_part_of(rules[other], rules[r])) return;
      const double both = hits.with(rules[other]);
      const bool is_alike = both >= least * (own + shares[other] - both);
      if (both > 0 && (is_alike || (has_own_head && both >= needed))) fold = {other, !is_alike};
    };
    KeptRules& kept = by_direction[directions[r]];
    for (std::size_t first = 0; first < kept.heads.size() && kept.rules[first][0] < fold.into;
         first += kBatch) {
      const std::size_t n_heads = std::min(kBatch, kept.heads.size() - first);
      hits.with(&kept.heads[first], n_heads, with_heads.data());
      for (std::size_t h = 0; h < n_heads; ++h) {
        if (with_heads[h] < least * own) continue;
        for (const std::size_t other : kept.rules[first + h]) {
          if (other > fold.into) break;
          try_rule(other, with_heads[h]);
        }
      }
    }
    if (fold.into == r) kept.add(rules[r].head, r);
    runtime.advance(1);
    runtime.check();
  }
  return folds;
}

}  // namespace druid
