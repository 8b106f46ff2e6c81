#include "mine/covers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace druid {

Covers::Covers(const WeightedItems& items, const std::vector<GivenRule>& rules, Runtime& runtime)
    : items_(items), runtime_(runtime) {
  RowSet is_used(items.n_items);
  for (const GivenRule& rule : rules) {
    is_used.insert(rule.head);
    for (const Item item : *rule.body) is_used.insert(item);
  }
  is_used.for_each([&](std::size_t item) { used_.push_back(static_cast<Item>(item)); });

  const auto [light, heavy] = std::minmax(items.per_row[0], items.per_row[1]);
  unit_ = light == heavy ? light : std::max(light / 32, heavy / 0x1p20);
  for (unsigned p = 0; p < 2; ++p) {
    weights_[p] = static_cast<std::uint64_t>(std::ceil(items.per_row[p] / unit_));
  }
  std::vector<ItemSieve::Block> blocks;
  for (const auto& [rows, shift] : items.blocks) {
    blocks.push_back({rows, weights_[shift / Counts::kBits] << shift % Counts::kBits});
  }
  constexpr std::size_t kFewItems = 192;
  if (used_.size() > kFewItems && ItemSieve::bytes(blocks, used_.size()) <= runtime.bytes_left()) {
    sieve_.emplace(blocks, unit_, used_, runtime);
  }
}

std::vector<Cover> Covers::sift(const std::vector<Query>& queries) const {
  std::vector<ItemSieve::Query> asked;
  asked.reserve(queries.size());
  for (const auto& [rule, hits, enough] : queries) {
    Conjunction items = *rule->body;
    items.push_back(rule->head);
    const std::uint64_t weight = hits[0] * weights_[0] + hits[1] * weights_[1];
    asked.push_back(
        {std::move(items), weight, weight - static_cast<std::uint64_t>(enough / unit_)});
  }
  return sieve_->sift(asked, runtime_);
}

std::vector<Cover> Covers::count(const std::vector<Query>& queries) const {
  const std::size_t n = used_.size();
  std::vector<Counts> totals(queries.size() * n);
  std::vector<Counts> counted(n);
  RowSet room;
  for (const WeightedItems::Block& block : items_.blocks) {
    runtime_.check();
    for (std::size_t q = 0; q < queries.size(); ++q) {
      block.items.count(block.hits(*queries[q].rule, room), used_.data(), n, counted.data());
      for (std::size_t i = 0; i < n; ++i) totals[q * n + i] += counted[i];
    }
  }
  std::vector<Cover> covers(queries.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (std::size_t i = 0; i < n; ++i) {
      const double share = items_.share(totals[q * n + i]);
      if (share >= queries[q].enough) covers[q].emplace_back(used_[i], share);
    }
  }
  return covers;
}

}  // namespace druid
