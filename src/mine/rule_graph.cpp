#include "mine/rule_graph.h"

#include <algorithm>
#include <numeric>

namespace druid {
namespace {

// Swaps ever smaller blocks across the diagonal.
void transpose(std::array<Word, kWordBits>& rows) {
  Word mask = 0xffffffff;
#pragma GCC unroll 6
  for (std::size_t half = kWordBits / 2; half > 0; half /= 2) {
    for (std::size_t block = 0; block < kWordBits; block += 2 * half) {
      for (std::size_t r = block; r < block + half; ++r) {
        const Word swapped = (rows[r] >> half ^ rows[r + half]) & mask;
        rows[r] ^= swapped << half;
        rows[r + half] ^= swapped;
      }
    }
    mask ^= mask << (half / 2);
  }
}

}  // namespace

Signatures::Signatures(const Vocabulary& vocabulary, const Lattice& lattice)
    : signatures_(lattice.size()) {
  // Rare items take the low bits, so that a search meets the most telling bit first.
  const std::size_t n_items = vocabulary.n_body_items();
  const std::size_t n_shared =
      n_items <= kWordBits ? 0 : std::min(kWordBits / 2, n_items - kWordBits);
  const std::size_t n_rare = n_shared == 0 ? 0 : n_items - (kWordBits - n_shared);
  shared_bits_ = (Word{1} << n_shared) - 1;
  for (BodyId body = 1; body < lattice.size(); ++body) {
    const Item item = lattice[body].item;
    const std::size_t bit = item < n_rare ? item % n_shared : item - n_rare + n_shared;
    signatures_[body] = signatures_[lattice[body].parent] | Word{1} << bit;
  }
}

RuleGraph::RuleGraph(const Lattice& lattice, const Signatures& signatures)
    : lattice_(lattice), signatures_(signatures), node_of_body_(lattice.size(), kNoNode) {}

void RuleGraph::assign(const std::vector<Rule>& rules) {
  for (const Rule& rule : rules_) node_of_body_[rule.body] = kNoNode;
  sort_by_band(rules);
  index_signatures();
}

// Band 0 is for power 1, and the others divide the rest evenly.
std::uint32_t RuleGraph::band(RuleCounts counts) const {
  const Fraction ratio = confidence_ratio(counts);
  return static_cast<std::uint32_t>(ratio.value() * n_bands_) + (ratio.numerator == 0 ? 0 : 1);
}

void RuleGraph::sort_by_band(const std::vector<Rule>& rules) {
  constexpr std::size_t kMostBands = 512;
  const std::size_t n_bands = std::min(rules.size() / 4 + 1, kMostBands);
  n_bands_ = as_double(n_bands);
  band_ends_.assign(n_bands + 3, 0);
  bands_.resize(rules.size());
  for (std::size_t i = 0; i < rules.size(); ++i) {
    bands_[i] = band(rules[i].counts);
    ++band_ends_[bands_[i] + 1];
  }
  std::partial_sum(band_ends_.begin(), band_ends_.end(), band_ends_.begin());
  rules_.resize(rules.size());

  for (std::size_t i = 0; i < rules.size(); ++i) {
    const Node node = band_ends_[bands_[i]]++;
    rules_[node] = rules[i];
    node_of_body_[rules[i].body] = node;
  }
}

void RuleGraph::index_signatures() {
  // An odd number of cache lines apart, the planes do not compete for the same cache sets.
  stride_ = RowSet::words_for(size()) | kVectorWords;
  planes_.resize(stride_ * kWordBits);
  std::array<Word, kWordBits> block{};
  for (std::size_t word = 0; word * kWordBits < size(); ++word) {
    const std::size_t n = std::min(kWordBits, size() - word * kWordBits);
    for (std::size_t i = 0; i < n; ++i) block[i] = signatures_[rules_[word * kWordBits + i].body];
    transpose(block);
    for (std::size_t bit = 0; bit < kWordBits; ++bit) planes_[bit * stride_ + word] = block[bit];
  }
}

// Rounding can put a slightly stronger rule in the next band, but no further.
Node RuleGraph::stronger_end(Node node) const {
  const std::uint32_t own = band(rules_[node].counts);
  return own == 0 ? 0 : band_ends_[own + 1];
}

void RuleGraph::append_subnodes(Node node, std::vector<Node>& out) const {
  std::array<Item, kLongestBody> items;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const std::size_t length = lattice_.items(rules_[node].body, items.data());
  append_subsets(kEmptyBody, items.data(), items.data() + length, out);
  out.pop_back();
}

// Each subset comes after its own subsets, so the whole body comes last.
void RuleGraph::append_subsets(BodyId body, const Item* item, const Item* end,
                               std::vector<Node>& out) const {
  if (node_of_body_[body] != kNoNode) out.push_back(node_of_body_[body]);
  for (const Item* next = end; next != item; --next) {
    append_subsets(lattice_.child(body, next[-1]), next, end, out);
  }
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): only the planes in use are set
RuleGraph::Above::Above(const RuleGraph& graph, Node node)
    : graph_(graph),
      body_(graph[node].body),
      is_decisive_(graph.signatures_.is_decisive(graph.signatures_[body_])) {
  for (Word rest = graph.signatures_[body_]; rest != 0; rest &= rest - 1) {
    planes_[n_planes_++] = &graph.planes_[lowest_bit(rest) * graph.stride_];
  }
}

std::size_t RuleGraph::Above::find(const RowSet& among, std::size_t word, std::size_t end,
                                   Word& found) const {
  for (; word < end; ++word) {
    Word bits = among.words()[word];
    if (bits == 0) continue;
    for (std::size_t p = 0; p < n_planes_; ++p) bits &= planes_[p][word];
    if (bits == 0) continue;
    found = bits;
    return word;
  }
  return end;
}

bool RuleGraph::Above::contains(Node other) const {
  if (is_decisive_) return true;
  const Lattice& lattice = graph_.lattice_;
  BodyId inner = body_;
  for (BodyId outer = graph_[other].body; inner != kEmptyBody && outer >= inner;
       outer = lattice[outer].parent) {
    if (lattice[outer].item == lattice[inner].item) inner = lattice[inner].parent;
  }
  return inner == kEmptyBody;
}

}  // namespace druid
