#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "core/dictionary.h"
#include "mine/folding.h"
#include "mine/item_sieve.h"

namespace druid {
namespace {

// The rows of every item, weighted so that each population adds up to 1.
struct WeightedItems {
  struct Block {
    ItemRows items;
    unsigned shift;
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

bool has_item(const GivenRule& rule, Item item) {
  return item == rule.head || std::count(rule.body.begin(), rule.body.end(), item) > 0;
}

// Whether `whole` has every condition of `part`, in its body or as its head.
bool is_within(const GivenRule& part, const GivenRule& whole) {
  const auto is_in_whole = [&](Item item) { return has_item(whole, item); };
  return is_in_whole(part.head) && std::all_of(part.body.begin(), part.body.end(), is_in_whole);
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
    return is_within(other, *rule_) ? own_ : count(other.body, other.head);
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
        hits.rows = &narrow(b, items.entry(rule_->head).marked, rule_->body, hits.room);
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

// A rule's cover is the items that may hold in `least` of its hits. It can fold only into a rule
// that is made of those.
struct Covering {
  Item item;
  float most;  // At least the share of the hits in which it holds.
};
using Cover = std::vector<Covering>;

// Rules with the same items, such as a rule and its converse, have one cover between them.
class Covers {
 public:
  Covers(const WeightedItems& items, const std::vector<GivenRule>& rules,
         const std::vector<FoldFacts>& facts, double least, Runtime& runtime)
      : items_(items), rules_(rules), facts_(facts), least_(least), runtime_(runtime) {
    // The sieve's weights are whole multiples of the unit, rounded up.
    const auto [light, heavy] = std::minmax(items.per_row[0], items.per_row[1]);
    unit_ = light == heavy ? light : std::max(light / 32, heavy / 0x1p20);
    for (unsigned p = 0; p < 2; ++p) {
      weights_[p] = static_cast<std::uint64_t>(std::ceil(items.per_row[p] / unit_));
    }
  }

  // Finds the covers of some rules, where that is cheaper than counting `n_heads` items. Those of
  // earlier rules are no longer needed.
  void prepare(std::size_t first, std::size_t end, std::size_t n_heads) {
    constexpr double kFewItems = 96;
    if (as_double(n_heads) < kFewItems || !make_sieve()) return;
    for (const std::size_t kin : std::exchange(passing_, {})) covers_[kin] = Cover();
    std::vector<std::size_t> asked;
    for (std::size_t r = first; r < end; ++r) {
      Cover& cover = covers_[last_kin_[r]];
      const double cost = items_.share(facts_[r].hits) * as_double(n_seen_[last_kin_[r]]) / 4;
      if (!cover.empty() || kFewItems + cost > as_double(n_heads)) continue;
      cover.emplace_back();  // So that it is asked for once.
      asked.push_back(last_kin_[r]);
    }
    constexpr std::size_t kTogether = 128;
    const double cost = as_double(asked.size() * items_.n_words) * 20;
    runtime_.for_each(divide_up(asked.size(), kTogether), cost, [&](std::size_t task, unsigned) {
      const std::size_t* own = &asked[task * kTogether];
      std::vector<ItemSieve::Query> queries(std::min(kTogether, asked.size() - task * kTogether));
      for (std::size_t q = 0; q < queries.size(); ++q) queries[q] = query(own[q]);
      for (const auto& passed : sieve_->sift(queries, runtime_)) set_cover(*own++, passed);
    });
    // A long cover is found again, so that memory does not grow with rules times items.
    constexpr std::size_t kLongestHeld = 64;
    for (std::size_t r = first; r < end; ++r) {
      if (last_kin_[r] == r || of(r).size() > kLongestHeld) passing_.push_back(last_kin_[r]);
    }
  }

  // Empty if it is not known.
  const Cover& of(std::size_t rule) const { return sieve_ ? covers_[last_kin_[rule]] : unknown_; }

 private:
  bool make_sieve() {
    if (sieve_) return true;
    std::vector<ItemSieve::Block> blocks;
    for (const auto& [items, shift] : items_.blocks) {
      blocks.push_back({items, weights_[shift / Counts::kBits] << shift % Counts::kBits});
    }
    if (ItemSieve::bytes(blocks, items_.n_items) > runtime_.bytes_left()) return false;
    sieve_.emplace(blocks, list_items(), runtime_);
    find_kin();
    covers_.resize(rules_.size());
    return true;
  }

  // In order of first use, since a rule is compared only with earlier ones.
  std::vector<Item> list_items() {
    std::vector<Item> listed;
    RowSet seen(items_.n_items);
    const auto see = [&](Item item) {
      if (!seen.contains(item)) listed.push_back(item);
      seen.insert(item);
    };
    for (const GivenRule& rule : rules_) {
      see(rule.head);
      std::for_each(rule.body.begin(), rule.body.end(), see);
      n_seen_.push_back(static_cast<std::uint32_t>(listed.size()));
    }
    return listed;
  }

  void find_kin() {
    std::size_t longest = 0;
    for (const GivenRule& rule : rules_) longest = std::max(longest, rule.body.size());
    Dictionary sets(longest + 1);
    std::vector<std::uint64_t> key;
    std::vector<std::uint32_t> lasts;
    last_kin_.resize(rules_.size());
    for (auto r = static_cast<std::uint32_t>(rules_.size()); r-- > 0;) {
      key.assign(rules_[r].body.begin(), rules_[r].body.end());
      key.push_back(rules_[r].head);
      key.resize(longest + 1, kNoItem);
      std::sort(key.begin(), key.end());
      const std::uint32_t set = sets.id(key.data());
      if (set == lasts.size()) lasts.push_back(r);
      last_kin_[r] = lasts[set];
    }
  }

  std::uint64_t weight(Counts rows) const { return rows[0] * weights_[0] + rows[1] * weights_[1]; }

  void set_cover(std::size_t r, const std::vector<ItemSieve::Passed>& passed) {
    constexpr double kRoundedUp = 1 + 1e-6;
    Cover& cover = covers_[r] = Cover(passed.size());
    for (std::size_t i = 0; i < passed.size(); ++i) {
      const double most = as_double(weight(facts_[r].hits) - passed[i].lacking) * unit_;
      cover[i] = {passed[i].item, static_cast<float>(most * kRoundedUp)};
    }
  }

  ItemSieve::Query query(std::size_t r) const {
    const Counts hits = facts_[r].hits;
    const auto needed = static_cast<std::uint64_t>(least_ * items_.share(hits) / unit_);
    Conjunction items = rules_[r].body;
    items.push_back(rules_[r].head);
    return {std::move(items), weight(hits) - needed, n_seen_[r]};
  }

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

// The kept rules of one direction, by head.
struct KeptRules {
  static constexpr std::size_t kMarks = 4096;

  struct Rule {
    std::uint32_t number;
    double share;
  };
  struct Head {
    std::vector<Rule> rules;
    std::vector<Item> items;  // One of each rule, by which most are ruled out unread.
    RowSet marks;             // Those items, modulo kMarks.
  };

  explicit KeptRules(std::size_t n_items) : by_head(n_items) {}

  void add(const GivenRule& rule, std::size_t number, double share) {
    Head& own = by_head[rule.head];
    if (own.rules.empty()) {
      heads.push_back(rule.head);
      own.marks.reset(std::min(by_head.size(), kMarks));
    }
    const Item item = rule.body.empty() ? rule.head : rule.body.back();
    own.rules.push_back({static_cast<std::uint32_t>(number), share});
    own.items.push_back(item);
    own.marks.insert(item % kMarks);
  }

  std::vector<Item> heads;
  std::vector<Head> by_head;
};

class alignas(64) FoldFinder {
 public:
  FoldFinder(const WeightedItems& items, const std::vector<GivenRule>& rules,
             const std::vector<FoldFacts>& facts, double least)
      : items_(items),
        rules_(rules),
        facts_(facts),
        least_(least),
        hits_(items),
        covered_(items.n_items) {}

  // The first kept rule, from the number `first` on, that rule `r` folds into.
  Fold find(std::size_t r, const Cover& cover, const KeptRules& kept, std::size_t first) {
    r_ = r;
    own_ = items_.share(facts_[r].hits);
    has_cover_ = !cover.empty();
    hits_.turn_to(rules_[r], own_);
    marks_.reset(std::min(items_.n_items, KeptRules::kMarks));
    for (const auto [item, most] : cover) {
      covered_[item] = most;
      marks_.insert(item % KeptRules::kMarks);
    }
    candidates_.clear();
    for (std::size_t h = 0; h < (has_cover_ ? cover.size() : kept.heads.size()); ++h) {
      const Item head = has_cover_ ? cover[h].item : kept.heads[h];
      list_candidates(head, kept.by_head[head], first);
    }
    std::sort(candidates_.begin(), candidates_.end());
    std::optional<Fold> fold;
    for (std::size_t c = 0; c < candidates_.size() && !fold; ++c) fold = fold_into(candidates_[c]);
    for (const Covering own : cover) covered_[own.item] = 0;
    return fold.value_or(Fold{r, false});
  }

 private:
  // The share in common with another rule is at most that with any of its items.
  double most_with(Item item) { return has_cover_ ? covered_[item] : hits_.with(item); }

  bool is_alike(double both, double others) const {
    return both >= least_ * (own_ + others - both);
  }
  bool is_enough(double both, double others, Item head) const {
    return is_alike(both, others) || (head == rules_[r_].head && both >= least_ * own_);
  }

  void list_candidates(Item head, const KeptRules::Head& kept, std::size_t first) {
    if (kept.rules.empty() || kept.rules.back().number < first) return;
    if (has_cover_ && kept.marks.count_common(marks_) == 0) return;
    const double with_head = most_with(head);
    if (with_head < least_ * own_) return;
    std::size_t start = first == 0 ? 0 : kept.rules.size();
    while (start > 0 && kept.rules[start - 1].number >= first) --start;
    const Item* const items = kept.items.data();
    const Item* const end = items + kept.items.size();
    const auto is_covered = [covered = covered_.data()](Item item) { return covered[item] > 0; };
    for (const Item* item = items + start; item != end; ++item) {
      if (has_cover_ && (item = std::find_if(item, end, is_covered)) == end) break;
      const auto [number, others] = kept.rules[item - items];
      const double with_item = has_cover_ ? covered_[*item] : with_head;
      if (is_enough(std::min({with_head, with_item, others}), others, head)) {
        candidates_.push_back(number);
      }
    }
  }

  std::optional<Fold> fold_into(std::size_t number) {
    const GivenRule& rule = rules_[r_];
    const GivenRule& other = rules_[number];
    const double others = items_.share(facts_[number].hits);
    const double most = items_.share(lesser_of_each(facts_[r_].hits, facts_[number].hits));
    if (!is_enough(most, others, other.head)) return std::nullopt;
    for (const Item item : other.body) {
      if (!is_enough(most_with(item), others, other.head)) return std::nullopt;
    }
    if (facts_[r_].needs_body && other.body.size() < rule.body.size() && is_within(other, rule)) {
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
  std::size_t r_ = 0;
  double own_ = 0;
  bool has_cover_ = false;
  HitShares hits_;
  std::vector<float> covered_;  // For each item, its `most` in the cover, or 0.
  RowSet marks_;                // Of the cover.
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
  std::vector<Fold> folds(rules.size());
  runtime.begin_stage("Folding rules", rules.size());
  for (std::size_t first = 0, end = 0; first < rules.size(); first = end) {
    end = std::min(first + std::clamp<std::size_t>(first / 4, 128, 16384), rules.size());
    std::size_t n_heads = 0;
    for (const KeptRules& kept : by_direction) n_heads = std::max(n_heads, kept.heads.size());
    covers.prepare(first, end, n_heads);
    constexpr std::size_t kTask = 32;
    const double cost = as_double((end - first) * (500 + 2 * items.n_words));
    runtime.for_each(divide_up(end - first, kTask), cost, [&](std::size_t task, unsigned worker) {
      const std::size_t start = first + task * kTask;
      for (std::size_t r = start; r < std::min(start + kTask, end); ++r) {
        folds[r] = finders[worker].find(r, covers.of(r), by_direction[facts[r].direction], 0);
      }
    });
    for (std::size_t r = first; r < end; ++r) {
      if (r % kTask == 0) runtime.check();
      if (folds[r].into != r) continue;
      KeptRules& kept = by_direction[facts[r].direction];
      folds[r] = finders[0].find(r, covers.of(r), kept, first);
      if (folds[r].into == r) kept.add(rules[r], r, items.share(facts[r].hits));
    }
    runtime.advance(end - first);
  }
  return folds;
}

}  // namespace druid
