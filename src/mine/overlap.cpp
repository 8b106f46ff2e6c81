#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "mine/folding.h"
#include "mine/item_sieve.h"

namespace druid {
namespace {

constexpr std::size_t kBatch = 32;

// The hits of one rule at a time, and how far they overlap with items and with other rules.
class HitShares {
 public:
  HitShares(const CompiledRules& compiled, Counts sizes, Runtime& runtime)
      : per_row_{1 / as_double(sizes[0]), 1 / as_double(sizes[1])},
        with_item_(compiled.conditions.size()),
        every_item_(RowSet::all(with_item_.size())),
        runtime_(runtime) {
    std::mutex adding;
    for_each_block(compiled, with_item_.size(), runtime, [&](const MatchedBlock& block, unsigned) {
      runtime.charge(as_double(with_item_.size() * block.items.n_words() * sizeof(Word)));
      Block copy{block.items, {}, block.shift};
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

  // Some items, among which are all that have at least this share with the rule. Ruling out the
  // others is worth it only if it spares counting `n_to_count` of them.
  const RowSet& items_that_may_reach(double least, std::size_t n_to_count) {
    constexpr std::size_t kFewItems = 128;
    if (n_to_count < kFewItems) return every_item_;
    std::size_t n_hits = 0;
    std::size_t n_words = 0;
    for (const Block& block : blocks_) {
      n_hits += block.hits.count();
      n_words += block.hits.n_words() + kVectorWords;
    }
    if (ItemSieve::cost(n_hits, blocks_.size(), with_item_.size()) > n_to_count * n_words) {
      return every_item_;
    }
    if (!sieve_) {
      std::vector<ItemSieve::Block> weighted = weighted_blocks();
      if (ItemSieve::bytes(weighted, with_item_.size()) > runtime_.bytes_left()) return every_item_;
      sieve_.emplace(std::move(weighted), with_item_.size(), runtime_);
    }
    return sieve_->sift(static_cast<std::uint64_t>(least / unit()));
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
    unsigned shift;
  };

  // The sieve's weights are whole multiples of this, rounded up.
  double unit() const {
    const auto [light, heavy] = std::minmax(per_row_[0], per_row_[1]);
    return std::max(light / 32, heavy / 0x1p20);
  }
  std::vector<ItemSieve::Block> weighted_blocks() const {
    std::vector<ItemSieve::Block> weighted;
    weighted.reserve(blocks_.size());
    for (const Block& block : blocks_) {
      const double units = std::ceil(per_row_[block.shift / Counts::kBits] / unit());
      weighted.push_back({block.items, block.hits,
                          static_cast<std::uint64_t>(units) << block.shift % Counts::kBits});
    }
    return weighted;
  }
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
  RowSet every_item_;
  Runtime& runtime_;
  std::optional<ItemSieve> sieve_;
};

// Whether `whole` has every condition of `part`, in its body or as its head, and more.
bool is_part_of(const GivenRule& part, const GivenRule& whole) {
  const auto is_in_whole = [&](Item item) {
    return item == whole.head || std::count(whole.body.begin(), whole.body.end(), item) > 0;
  };
  return part.body.size() < whole.body.size() && is_in_whole(part.head) &&
         std::all_of(part.body.begin(), part.body.end(), is_in_whole);
}

// The kept rules of one direction, by head.
struct KeptRules {
  struct Rule {
    std::uint32_t number;
    Item item;  // One of its own, by which most rules are ruled out unread.
  };

  explicit KeptRules(std::size_t n_items) : heads(n_items), by_head(n_items) {}

  void add(const GivenRule& rule, std::size_t number) {
    n_heads += by_head[rule.head].empty() ? 1 : 0;
    heads.insert(rule.head);
    by_head[rule.head].push_back(
        {static_cast<std::uint32_t>(number), rule.body.empty() ? rule.head : rule.body.back()});
  }

  RowSet heads;
  std::size_t n_heads = 0;
  std::vector<std::vector<Rule>> by_head;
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
  RowSet likely_heads;
  std::vector<Item> heads;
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
    KeptRules& kept =
        by_direction.try_emplace(directions[r], compiled.conditions.size()).first->second;
    const RowSet& likely = hits.items_that_may_reach(least * own, kept.n_heads);
    likely_heads.assign_intersection(likely, kept.heads);
    heads.clear();
    likely_heads.for_each([&](std::size_t head) { heads.push_back(static_cast<Item>(head)); });
    for (std::size_t first = 0; first < heads.size(); first += kBatch) {
      const std::size_t n_heads = std::min(kBatch, heads.size() - first);
      hits.with(&heads[first], n_heads, with_heads.data());
      for (std::size_t h = 0; h < n_heads; ++h) {
        if (with_heads[h] < least * own) continue;
        for (const KeptRules::Rule other : kept.by_head[heads[first + h]]) {
          if (other.number > fold.into) break;
          if (likely.contains(other.item)) try_rule(other.number, with_heads[h]);
        }
      }
    }
    if (fold.into == r) kept.add(rules[r], r);
    runtime.advance(1);
    runtime.check();
  }
  return folds;
}

}  // namespace druid
