#include "mine/claims.h"

#include <algorithm>
#include <cstddef>

namespace druid {
namespace {

// Bounds are held in floats, and give way by this much.
constexpr double kFloatRounding = 1e-6;

bool has_item(const GivenRule& rule, Item item) {
  return item == rule.head || std::count(rule.body->begin(), rule.body->end(), item) > 0;
}

// Whether `whole` has every condition of `part`, in its body or as its head.
bool is_within(const GivenRule& part, const GivenRule& whole) {
  const auto is_in_whole = [&](Item item) { return has_item(whole, item); };
  return is_in_whole(part.head) && std::all_of(part.body->begin(), part.body->end(), is_in_whole);
}

}  // namespace

void ClaimFinder::find(const std::size_t* numbers, std::size_t n, std::vector<Claim>* claims,
                       Runtime& runtime) {
  std::vector<Covers::Query> queries;
  queries.reserve(n);
  for (const std::size_t* k = numbers; k != numbers + n; ++k) {
    const double smallest = open_.shares(list_of(*k, rules_[*k].head)).least;
    queries.push_back({&rules_[*k], facts_[*k].hits, least_ * smallest * (1 - kFloatRounding)});
  }
  const std::vector<Cover> covers = covers_.find(queries);
  candidates_.resize(std::max(candidates_.size(), n));
  for (std::size_t i = 0; i < n; ++i) list_candidates(numbers[i], covers[i], candidates_[i]);
  for (const WeightedItems::Block& block : items_.blocks) {
    runtime.check();
    for (std::size_t i = 0; i < n; ++i) count_common(block, numbers[i], candidates_[i]);
  }
  for (std::size_t i = 0; i < n; ++i) {
    claims[i].clear();
    for (const Candidate& candidate : candidates_[i]) judge(numbers[i], candidate, claims[i]);
  }
}

ClaimFinder::Need ClaimFinder::need(std::size_t k, Item head) const {
  const auto least = static_cast<float>(least_ * (1 - kFloatRounding));
  if (head == rules_[k].head) return {0, least};
  // Rules that are alike have this part of the sum of their shares in common.
  const float part = least / (1 + least);
  return {part * static_cast<float>(share(k)), part};
}

// The later rules that the cover does not rule out.
void ClaimFinder::list_candidates(std::size_t k, const Cover& cover,
                                  std::vector<Candidate>& candidates) {
  candidates.clear();
  for (const auto [item, most] : cover) covered_[item] = most;
  const Item own_head = rules_[k].head;
  bits_ = 0;
  for (const Item item : *rules_[k].body) bits_ |= OpenRules::bit_of(item);
  scan(k, own_head, 0, need(k, own_head), candidates);

  const auto smallest = static_cast<float>(least_ * (1 - kFloatRounding) * share(k));
  const Need alike = need(k, kNoItem);
  heads_.resize(cover.size());
  std::size_t n_heads = 0;
  for (const auto [head, most] : cover) {
    const OpenRules::Shares shares = open_.shares(list_of(k, head));
    heads_[n_heads] = head;
    // Few heads have a rule of a size to be alike, and a branch would be mispredicted.
    n_heads += static_cast<unsigned>(shares.most >= smallest) &
               static_cast<unsigned>(alike.is_met(most, shares.least)) &
               static_cast<unsigned>(head != own_head);
  }
  for (std::size_t h = 0; h < n_heads; ++h) open_.prefetch(list_of(k, heads_[h]));
  for (std::size_t h = 0; h < n_heads; ++h) scan(k, heads_[h], smallest, alike, candidates);
  for (const auto& passed : cover) covered_[passed.item] = 0;
}

void ClaimFinder::scan(std::size_t k, Item head, float smallest, Need need,
                       std::vector<Candidate>& candidates) const {
  const std::vector<OpenRules::Rule>& open = open_.rules(list_of(k, head));
  const float* const covered = covered_.data();
  const auto is_small = [&](const OpenRules::Rule& rule) { return rule.share < smallest; };
  const auto consider = [&](const OpenRules::Rule& rule) {
    const auto is_covered = [&](Item item) { return need.is_met(covered[item], rule.share); };
    if (!is_covered(rule.item) || rule.number <= k || !open_.may_fold_into(rule.number, bits_))
      return;
    const Conjunction& body = open_.body(rule.number);
    if (std::all_of(body.begin(), body.end(), is_covered))
      candidates.push_back({rule, head, &body, {}});
  };
  const auto end = open.end();
  auto rule = open.begin();
  if (is_small(*rule)) rule = std::partition_point(rule, end, is_small);
  const auto is_in_reach = [&] { return rule != end && need.is_met(covered[head], rule->share); };
  while (is_in_reach()) {
    // Few rules meet the need, and it only grows, so the first one's rules out several at once.
    constexpr std::ptrdiff_t kAtOnce = 8;
    if (end - rule >= kAtOnce) {
      float most = 0;
#pragma GCC unroll 8
      for (std::ptrdiff_t i = 0; i < kAtOnce; ++i) most = std::max(most, covered[rule[i].item]);
      if (!need.is_met(most, rule->share)) {
        rule += kAtOnce;
        continue;
      }
    }
    for (std::ptrdiff_t i = 0; i < kAtOnce && is_in_reach(); ++i) consider(*rule++);
  }
}

void ClaimFinder::count_common(const WeightedItems::Block& block, std::size_t k,
                               std::vector<Candidate>& candidates) {
  if (candidates.empty()) return;
  const RowSet& hits = block.hits(rules_[k], hits_);
  for (auto candidate = candidates.begin(); candidate != candidates.end();) {
    const Item head = candidate->head;
    block.items.intersect(hits, head, with_head_);
    // Bodies of one item are counted together.
    const auto first = candidate;
    lone_items_.clear();
    for (; candidate != candidates.end() && candidate->head == head; ++candidate) {
      if (candidate->body->size() == 1) {
        lone_items_.push_back(candidate->rule.item);
      } else {
        candidate->common += block.count(with_head_, *candidate->body, common_);
      }
    }
    counted_.resize(lone_items_.size());
    block.items.count(with_head_, lone_items_.data(), lone_items_.size(), counted_.data());
    std::for_each(first, candidate, [counted = counted_.begin()](Candidate& own) mutable {
      if (own.body->size() == 1) own.common += *counted++;
    });
  }
}

void ClaimFinder::judge(std::size_t k, const Candidate& candidate, std::vector<Claim>& claims) {
  const double both = items_.share(candidate.common);
  const std::uint32_t r = candidate.rule.number;
  if (!need(k, candidate.head).is_met(static_cast<float>(both), candidate.rule.share)) {
    if (candidate.head == rules_[k].head) missed.push_back(r);
    return;
  }
  const bool is_alike = both >= least_ * (share(r) + share(k) - both);
  if (!is_alike && (candidate.head != rules_[k].head || both < least_ * share(r))) return;
  const bool is_part =
      rules_[k].body->size() < rules_[r].body->size() && is_within(rules_[k], rules_[r]);
  if (!is_part || !facts_[r].needs_body) claims.push_back({r, !is_alike});
}

}  // namespace druid
