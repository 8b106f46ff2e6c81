#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "mine/covers.h"
#include "mine/folding.h"
#include "mine/kept_rules.h"

namespace druid {
namespace {

bool has_item(const GivenRule& rule, Item item) {
  return item == rule.head || std::count(rule.body->begin(), rule.body->end(), item) > 0;
}

// Whether `whole` has every condition of `part`, in its body or as its head.
bool is_within(const GivenRule& part, const GivenRule& whole) {
  const auto is_in_whole = [&](Item item) { return has_item(whole, item); };
  return is_in_whole(part.head) && std::all_of(part.body->begin(), part.body->end(), is_in_whole);
}

// The hits of one rule at a time, and how far they overlap with items and with other rules.
class HitShares {
 public:
  explicit HitShares(const WeightedItems& items)
      : items_(items), hits_(items.blocks.size()), with_item_(items.n_items) {}

  void turn_to(const GivenRule& rule, double own) {
    rule_ = &rule;
    own_ = own;
    has_hits_ = false;
  }

  double with(Item item) {
    auto& [rule, known] = with_item_[item];
    if (rule != rule_) {
      rule = rule_;
      known = has_item(*rule_, item) ? own_ : count({}, item);
    }
    return known;
  }
  double with(const GivenRule& other) {
    return is_within(other, *rule_) ? own_ : count(*other.body, other.head);
  }

 private:
  const RowSet& narrow(std::size_t block, const RowSet& rows, const Conjunction& items,
                       RowSet& room) const {
    const RowSet* common = &rows;
    for (const Item item : items) {
      room.assign_intersection(*common, items_.blocks[block].items.entry(item).marked);
      common = &room;
    }
    return *common;
  }

  double count(const Conjunction& body, Item head) {
    Counts rows;
    for (std::size_t b = 0; b < hits_.size(); ++b) {
      const ItemRows& items = items_.blocks[b].items;
      Hits& hits = hits_[b];
      if (!has_hits_)
        hits.rows = &narrow(b, items.entry(rule_->head).marked, *rule_->body, hits.room);
      Counts counted;
      items.count(narrow(b, *hits.rows, body, common_), &head, 1, &counted);
      rows += counted;
    }
    has_hits_ = true;
    return items_.share(rows);
  }

  struct Hits {
    const RowSet* rows = nullptr;
    RowSet room;
  };

  const WeightedItems& items_;
  const GivenRule* rule_ = nullptr;
  double own_ = 0;
  bool has_hits_ = false;
  std::vector<Hits> hits_;  // For each block.
  std::vector<std::pair<const GivenRule*, double>> with_item_;
  RowSet common_;
};

class alignas(64) FoldFinder {
 public:
  FoldFinder(const WeightedItems& items, const std::vector<GivenRule>& rules,
             const std::vector<FoldFacts>& facts, double least)
      : items_(items),
        rules_(rules),
        facts_(facts),
        least_(least),
        reach_((1 + 1 / least) * (1 + kFloatRounding)),
        hits_(items),
        covered_(items.n_items) {}

  // The first of the `kept` rules that rule `r` folds into.
  Fold find(std::size_t r, const Cover& cover, const KeptRules& kept) {
    r_ = r;
    own_ = items_.share(facts_[r].hits);
    has_cover_ = !cover.empty();
    hits_.turn_to(rules_[r], own_);
    for (const auto [item, most] : cover) covered_[item] = most;
    has_marks_ = false;
    candidates_.clear();
    list_heads(cover, kept);
    for (const Item head : heads_) list_candidates(head, kept.with_head(head), cover);
    std::sort(candidates_.begin(), candidates_.end());
    std::optional<Fold> fold;
    for (std::size_t c = 0; c < candidates_.size() && !fold; ++c) fold = fold_into(candidates_[c]);
    for (const auto& own : cover) covered_[own.item] = 0;
    return fold.value_or(Fold{r, false});
  }

 private:
  static constexpr double kFloatRounding = 1e-6;
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  // The share in common with another rule is at most that with any of its items.
  double most_with(Item item) { return has_cover_ ? covered_[item] : hits_.with(item); }

  bool is_alike(double both, double others) const {
    return both >= least_ * (own_ + others - both);
  }
  bool is_enough(double both, double others, Item head) const {
    return is_alike(both, others) || (head == rules_[r_].head && both >= least_ * own_);
  }

  // The shares that a rule may have, if this one folds into it and has `both` in common with its
  // head. They allow for being rounded to floats.
  std::pair<double, double> shares_within_reach(Item head, double both) const {
    return {least_ * own_ * (1 - kFloatRounding),
            head == rules_[r_].head ? kInfinity : both * reach_ - own_};
  }

  // Those whose rules may be of a size to fold into. Most are not, so it takes no branch.
  void list_heads(const Cover& cover, const KeptRules& kept) {
    heads_.resize(has_cover_ ? cover.size() : kept.heads().size());
    std::size_t n = 0;
    for (std::size_t h = 0; h < heads_.size(); ++h) {
      const Item head = has_cover_ ? cover[h].item : kept.heads()[h];
      const auto [least, most] = shares_within_reach(head, has_cover_ ? cover[h].most : own_);
      const KeptRules::Shares shares = kept.shares(head);
      heads_[n] = head;
      n += static_cast<std::size_t>(shares.least <= most) &
           static_cast<std::size_t>(shares.most >= least);
    }
    heads_.resize(n);
  }

  bool may_have_covered_item(const KeptRules::Head& kept, const Cover& cover) {
    constexpr std::size_t kFewRules = 64;
    if (kept.rules.size() < kFewRules) return true;
    if (!std::exchange(has_marks_, true)) {
      marks_.reset(std::min(items_.n_items, KeptRules::kMarks));
      for (const auto& own : cover) marks_.insert(own.item % KeptRules::kMarks);
    }
    return kept.marks.count_common(marks_) > 0;
  }

  void list_candidates(Item head, const KeptRules::Head& kept, const Cover& cover) {
    if (has_cover_ && !may_have_covered_item(kept, cover)) return;
    const double with_head = most_with(head);
    if (with_head < least_ * own_) return;
    const auto [least, most] = shares_within_reach(head, with_head);
    // With the same head, any share will do.
    const auto per_share = static_cast<float>(head == rules_[r_].head ? 0 : 1 / reach_);
    const auto own = static_cast<float>(own_);
    auto rule = std::partition_point(
        kept.rules.begin(), kept.rules.end(),
        [least = least](const KeptRules::Rule& other) { return other.share < least; });
    for (; rule != kept.rules.end() && rule->share <= most; ++rule) {
      if (!has_cover_ || covered_[rule->item] > per_share * (own + rule->share)) {
        candidates_.push_back(rule->number);
      }
    }
  }

  std::optional<Fold> fold_into(std::size_t number) {
    const GivenRule& rule = rules_[r_];
    const GivenRule& other = rules_[number];
    const double others = items_.share(facts_[number].hits);
    const double most = items_.share(lesser_of_each(facts_[r_].hits, facts_[number].hits));
    if (!is_enough(most, others, other.head)) return std::nullopt;
    for (const Item item : *other.body) {
      if (!is_enough(most_with(item), others, other.head)) return std::nullopt;
    }
    if (facts_[r_].needs_body && other.body->size() < rule.body->size() && is_within(other, rule)) {
      return std::nullopt;
    }
    const double both = hits_.with(other);
    if (both == 0 || !is_enough(both, others, other.head)) return std::nullopt;
    return Fold{number, !is_alike(both, others)};
  }

  const WeightedItems& items_;
  const std::vector<GivenRule>& rules_;
  const std::vector<FoldFacts>& facts_;
  double least_;
  double reach_;  // Two rules are alike only if their shares add up to less than this times both.
  std::size_t r_ = 0;
  double own_ = 0;
  bool has_cover_ = false;
  HitShares hits_;
  std::vector<float> covered_;  // For each item, its `most` in the cover, or 0.
  RowSet marks_;                // Of the cover.
  bool has_marks_ = false;
  std::vector<Item> heads_;
  std::vector<std::uint32_t> candidates_;
};

}  // namespace

// The rules go in batches. All threads compare a batch with the rules that were kept before it, and
// one then compares those that are left with each other.
std::vector<Fold> fold_overlaps(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                                const std::vector<FoldFacts>& facts, Counts sizes, double overlap,
                                Runtime& runtime) {
  if (rules.empty()) return {};
  constexpr double kRounding = 1e-13;
  const double least = overlap * (1 - kRounding);
  const WeightedItems items(compiled, sizes, runtime);
  Covers covers(items, rules, facts, least, runtime);
  std::vector<FoldFinder> finders(runtime.threads(), {items, rules, facts, least});
  std::vector<KeptRules> by_direction(FoldFacts::kDirections, KeptRules(items.n_items));
  std::vector<KeptRules> in_batch = by_direction;
  std::vector<Fold> folds(rules.size());
  runtime.begin_stage("Folding rules", rules.size());
  for (std::size_t first = 0, end = 0; first < rules.size(); first = end) {
    end = std::min(first + std::clamp<std::size_t>(first / 4, 128, 16384), rules.size());
    std::size_t n_heads = 0;
    for (const KeptRules& kept : by_direction) n_heads = std::max(n_heads, kept.heads().size());
    covers.prepare(first, end, n_heads);
    constexpr std::size_t kTask = 32;
    const double cost = as_double((end - first) * (500 + 2 * items.n_words));
    runtime.for_each(divide_up(end - first, kTask), cost, [&](std::size_t task, unsigned worker) {
      const std::size_t start = first + task * kTask;
      for (std::size_t r = start; r < std::min(start + kTask, end); ++r) {
        folds[r] = finders[worker].find(r, covers.of(r), by_direction[facts[r].direction]);
      }
    });
    for (std::size_t r = first; r < end; ++r) {
      if (r % kTask == 0) runtime.check();
      if (folds[r].into != r) continue;
      const std::size_t direction = facts[r].direction;
      folds[r] = finders[0].find(r, covers.of(r), in_batch[direction]);
      if (folds[r].into != r) continue;
      in_batch[direction].add(rules[r], r, items.share(facts[r].hits));
      by_direction[direction].add(rules[r], r, items.share(facts[r].hits));
    }
    for (KeptRules& kept : in_batch) kept.clear();
    runtime.advance(end - first);
  }
  return folds;
}

}  // namespace druid
