#include "mine/covers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dictionary.h"

namespace druid {

Covers::Covers(const WeightedItems& items, const std::vector<GivenRule>& rules,
               const std::vector<FoldFacts>& facts, double least, Runtime& runtime)
    : items_(items), rules_(rules), facts_(facts), least_(least), runtime_(runtime) {
  // The sieve's weights are whole multiples of the unit, rounded up.
  const auto [light, heavy] = std::minmax(items.per_row[0], items.per_row[1]);
  unit_ = light == heavy ? light : std::max(light / 32, heavy / 0x1p20);
  for (unsigned p = 0; p < 2; ++p) {
    weights_[p] = static_cast<std::uint64_t>(std::ceil(items.per_row[p] / unit_));
  }
}

void Covers::prepare(std::size_t first, std::size_t end, std::size_t n_heads) {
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
    for (Cover& cover : sieve_->sift(queries, runtime_)) covers_[*own++] = std::move(cover);
  });
  // A long cover is found again, so that memory does not grow with rules times items.
  constexpr std::size_t kLongestHeld = 64;
  for (std::size_t r = first; r < end; ++r) {
    if (last_kin_[r] == r || of(r).size() > kLongestHeld) passing_.push_back(last_kin_[r]);
  }
}

bool Covers::make_sieve() {
  if (sieve_) return true;
  std::vector<ItemSieve::Block> blocks;
  for (const auto& [items, shift] : items_.blocks) {
    blocks.push_back({items, weights_[shift / Counts::kBits] << shift % Counts::kBits});
  }
  if (ItemSieve::bytes(blocks, items_.n_items) > runtime_.bytes_left()) return false;
  sieve_.emplace(blocks, unit_, list_items(), runtime_);
  find_kin();
  covers_.resize(rules_.size());
  return true;
}

// In order of first use, since a rule is compared only with earlier ones.
std::vector<Item> Covers::list_items() {
  std::vector<Item> listed;
  RowSet seen(items_.n_items);
  const auto see = [&](Item item) {
    if (!seen.contains(item)) listed.push_back(item);
    seen.insert(item);
  };
  for (const GivenRule& rule : rules_) {
    see(rule.head);
    std::for_each(rule.body->begin(), rule.body->end(), see);
    n_seen_.push_back(static_cast<std::uint32_t>(listed.size()));
  }
  return listed;
}

void Covers::find_kin() {
  std::size_t longest = 0;
  for (const GivenRule& rule : rules_) longest = std::max(longest, rule.body->size());
  Dictionary sets(longest + 1);
  std::vector<std::uint64_t> key;
  std::vector<std::uint32_t> lasts;
  last_kin_.resize(rules_.size());
  for (auto r = static_cast<std::uint32_t>(rules_.size()); r-- > 0;) {
    key.assign(rules_[r].body->begin(), rules_[r].body->end());
    key.push_back(rules_[r].head);
    key.resize(longest + 1, kNoItem);
    std::sort(key.begin(), key.end());
    const std::uint32_t set = sets.id(key.data());
    if (set == lasts.size()) lasts.push_back(r);
    last_kin_[r] = lasts[set];
  }
}

ItemSieve::Query Covers::query(std::size_t r) const {
  const Counts hits = facts_[r].hits;
  const auto needed = static_cast<std::uint64_t>(least_ * items_.share(hits) / unit_);
  Conjunction items = *rules_[r].body;
  items.push_back(rules_[r].head);
  return {std::move(items), weight(hits), weight(hits) - needed, n_seen_[r]};
}

}  // namespace druid
