#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <utility>

#include "mine/search.h"

namespace druid {
namespace {

struct Key {
  double log_p;
  double power;
  std::uint64_t text;
  std::uint32_t rule;
  std::uint32_t n_failed;  // Of the two tests, where one that is not significant fails both.

  bool operator<(const Key& other) const {
    return std::tie(n_failed, log_p, other.power, text) <
           std::tie(other.n_failed, other.log_p, power, other.text);
  }
};

template <typename T>
void put_in_order(std::vector<T>& values, const std::vector<Key>& keys) {
  std::vector<T> ordered;
  ordered.reserve(keys.size());
  for (const Key& key : keys) ordered.push_back(values[key.rule]);
  values.swap(ordered);
}

}  // namespace

std::vector<std::uint32_t> rank_conjunctions(const Conjunctions& conjunctions,
                                             const std::vector<std::string_view>& text) {
  std::vector<std::tuple<std::size_t, std::string_view, std::uint32_t>> sorted;
  sorted.reserve(text.size());
  for (std::uint32_t c = 0; c < text.size(); ++c) {
    sorted.emplace_back(conjunctions.rules[c].size(), text[c], c);
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::uint32_t> ranks(text.size());
  for (std::uint32_t rank = 0; rank < sorted.size(); ++rank)
    ranks[std::get<2>(sorted[rank])] = rank;
  return ranks;
}

void sort_by_evidence(SearchResult& found, const std::vector<std::uint32_t>& ranks, double alpha,
                      Runtime& runtime) {
  WrittenRules& rules = found.rules;
  std::vector<double> log_corrections = found.corrections.by_length;
  for (double& factor : log_corrections) factor = std::log(factor);
  std::vector<Key> keys;
  keys.reserve(found.evidence.size());
  for (const RuleEvidence& own : found.evidence) {
    const auto r = static_cast<std::uint32_t>(keys.size());
    const double log_adjusted =
        own.log_p + log_corrections[rules.conjunctions.rules[rules.body[r]].size()];
    const bool is_significant = log_adjusted < 0 && std::exp(log_adjusted) < alpha;
    const std::uint64_t place = std::uint64_t{ranks[rules.body[r]]} << 32U | ranks[rules.head[r]];
    keys.push_back({own.log_p, own.power, place, r,
                    !is_significant       ? 2U
                    : own.p_body >= alpha ? 1U
                                          : 0U});
  }
  // Pieces of bounded size let threads share the work, and let the user interrupt it.
  constexpr std::ptrdiff_t kLargestPiece = 1 << 18;
  using Piece = std::pair<Key*, Key*>;
  std::vector<Piece> pieces{{keys.data(), keys.data() + keys.size()}};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    while (pieces[i].second - pieces[i].first > kLargestPiece) {
      const auto [first, last] = pieces[i];
      Key* middle = first + (last - first) / 2;
      std::nth_element(first, middle, last);
      pieces[i].second = middle;
      pieces.emplace_back(middle, last);
      runtime.check();
    }
  }
  runtime.for_each(pieces.size(), as_double(keys.size()) * 100,
                   [&](std::size_t i, unsigned) { std::sort(pieces[i].first, pieces[i].second); });
  put_in_order(found.evidence, keys);
  put_in_order(rules.body, keys);
  put_in_order(rules.head, keys);
}

}  // namespace druid
