#include "mine/rule_graph.h"

#include <algorithm>

#include "core/transpose.h"

namespace druid {

RuleGraph::RuleGraph(const Lattice& lattice, const BodyIndex& index)
    : lattice_(lattice), index_(index), node_of_body_(lattice.size(), kNoNode) {}

void RuleGraph::make_room(std::size_t size) {
  for (const Rule& rule : rules_) node_of_body_[rule.body] = kNoNode;
  // Within a band, neighbours have like bodies, which lets the summaries rule out whole vectors.
  constexpr std::size_t kMostBands = 32;
  const std::size_t n_bands = std::min(size / 4 + 1, kMostBands);
  n_bands_ = as_double(n_bands);
  band_ends_.assign(n_bands + 3, 0);
  bands_.resize(size);
  rules_.resize(size);
}

void RuleGraph::index_signatures() {
  // An odd number of cache lines apart, the planes do not compete for the same cache sets.
  stride_ = RowSet::words_for(size()) | kVectorWords;
  planes_.resize(stride_ * kWordBits);
  summaries_.assign(divide_up(stride_, kGroupWords), {});
  BitSquare block{};
  Word in_vector = 0;
  for (std::size_t word = 0; word * kWordBits < size(); ++word) {
    const std::size_t n = std::min(kWordBits, size() - word * kWordBits);
    for (std::size_t i = 0; i < n; ++i) {
      block[i] = index_.signature(rules_[word * kWordBits + i].body);
      in_vector |= block[i];
    }
    transpose(block, n);
    for (std::size_t bit = 0; bit < kWordBits; ++bit) planes_[bit * stride_ + word] = block[bit];
    if ((word + 1) % kVectorWords != 0 && (word + 1) * kWordBits < size()) continue;
    for (; in_vector != 0; in_vector &= in_vector - 1) {
      summaries_[word / kGroupWords][lowest_bit(in_vector)] |=
          Word{1} << (word % kGroupWords / kVectorWords);
    }
  }
}

// Rounding can put a slightly stronger rule in the next band, but no further.
Node RuleGraph::stronger_end(Node node) const {
  const std::uint32_t own = band(rules_[node].counts);
  return own == 0 ? 0 : band_ends_[own + 1];
}

Node RuleGraph::shortest(const std::vector<Node>& nodes) const {
  const auto found = std::min_element(
      nodes.begin(), nodes.end(), [&](Node a, Node b) { return rules_[a].body < rules_[b].body; });
  return found == nodes.end() ? kNoNode : *found;
}

void RuleGraph::append_subnodes(Node node, Scratch& scratch, std::vector<Node>& out) const {
  std::size_t n_nodes = out.size();
  out.resize(n_nodes + (std::size_t{1} << lattice_.length(rules_[node].body)));
  index_.find_subset(rules_[node].body, scratch.subsets, [&](BodyId body) {
    out[n_nodes] = node_of_body_[body];
    n_nodes += out[n_nodes] != kNoNode ? 1 : 0;
    return false;
  });
  out.resize(n_nodes);
}

}  // namespace druid
