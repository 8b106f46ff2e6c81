#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "core/row_set.h"
#include "mine/body_index.h"
#include "mine/rule_store.h"
#include "mine/settings.h"

namespace druid {

using Node = std::uint32_t;
constexpr Node kNoNode = std::numeric_limits<Node>::max();

template <typename Visit>
void for_each_node(std::size_t word, Word nodes, Visit visit) {
  for_each_in_word(word, nodes, [&](std::size_t node) { visit(static_cast<Node>(node)); });
}

inline auto reader_of(const std::vector<Rule>& rules) {
  return [&rules](auto visit) { std::for_each(rules.begin(), rules.end(), visit); };
}

// The nodes of a graph that have not been removed. A node's subnodes never go before it.
struct LiveNodes {
  RowSet set;
  Node first = 0;  // None is lower.
  std::size_t size = 0;
};

// The nodes of one head's preferability graph, indexed so that the rules below and above a rule can
// be found when they are wanted. Nodes are numbered roughly by falling power.
class RuleGraph {
 public:
  static constexpr double kBytesPerNode = 2 * sizeof(Rule) + 56;

  static constexpr std::size_t kVectorNodes = kVectorWords * kWordBits;
  static constexpr std::size_t kGroupWords = kWordBits * kVectorWords;

  // Room for one thread's look-ups.
  struct Scratch {
    BodyIndex::Subsets subsets;
    std::array<CommonWord, kGroupWords> common{};
  };

  RuleGraph(const Lattice& lattice, const BodyIndex& index);

  // `read(visit)` shows `visit` the same `size` rules each time that it is called.
  template <typename Read>
  void assign(std::size_t size, Read read);

  Node size() const { return static_cast<Node>(rules_.size()); }
  const Rule& operator[](Node node) const { return rules_[node]; }

  Node node_of(BodyId body) const { return node_of_body_[body]; }

  // What a set of nodes must span. Its last place stands for the bodies that are no node.
  std::size_t set_size() const { return rules_.size() + 1; }
  // The one with the first body, which is among the shortest; kNoNode if there is none.
  Node shortest(const std::vector<Node>& nodes) const;

  // These call visit(other) for the nodes of `among` strictly below or above `node`, until it
  // returns true, and say if it did. The second looks at least from `first` to `end`.
  template <typename Visit>
  bool find_below(Node node, const RowSet& among, Scratch& scratch, Visit visit) const;
  template <typename Visit>
  bool find_above(Node node, const RowSet& among, Node first, Node end, Scratch& scratch,
                  Visit visit) const;

  // Appends the nodes whose bodies lie strictly inside this one's.
  void append_subnodes(Node node, Scratch& scratch, std::vector<Node>& out) const;

  // If so, nothing lies above it.
  bool is_longest(Node node) const {
    return rules_[node].body >= lattice_.first_of_length(lattice_.max_length());
  }
  // No node from this one on is stronger than `node`.
  Node stronger_end(Node node) const;

  // Calls visit(word, nodes) with the nodes of `among`, 64 at a time, that may be `node` or lie
  // above it, looking at least from `first` to `end`. is_above() confirms them. Stops as above.
  template <typename Visit>
  bool find_words_above(Node node, const RowSet& among, Node first, Node end, Scratch& scratch,
                        Visit visit) const;
  bool is_above(Node other, Node node) const {
    return index_.contains(rules_[other].body, rules_[node].body);
  }
  bool needs_confirming(Node node) const { return !index_.is_decisive(rules_[node].body); }

 private:
  std::uint32_t band(RuleCounts counts) const;
  void make_room(std::size_t size);
  void index_signatures();

  const Lattice& lattice_;
  const BodyIndex& index_;
  std::vector<Rule> rules_;
  std::vector<Node> node_of_body_;
  double n_bands_ = 1;
  std::vector<Node> band_ends_;
  std::vector<std::uint8_t> bands_;
  // For each bit of a signature, the nodes that have it, `stride_` words apart.
  AlignedWords planes_;
  std::size_t stride_ = 0;
  // For each group of 64 vectors and each bit, the vectors in which some node has that bit.
  std::vector<std::array<Word, kWordBits>> summaries_;
};

template <typename Read>
void RuleGraph::assign(std::size_t size, Read read) {
  make_room(size);
  std::uint8_t* own_band = bands_.data();
  read([&](const Rule& rule) {
    const std::uint32_t own = band(rule.counts);
    ++band_ends_[own + 1];
    *own_band++ = static_cast<std::uint8_t>(own);
  });
  std::partial_sum(band_ends_.begin(), band_ends_.end(), band_ends_.begin());
  own_band = bands_.data();
  read([&](const Rule& rule) {
    const Node node = band_ends_[*own_band++]++;
    rules_[node] = rule;
    node_of_body_[rule.body] = node;
  });
  index_signatures();
}

// Band 0 is for power 1, and the others divide the rest evenly.
inline std::uint32_t RuleGraph::band(RuleCounts counts) const {
  const Fraction ratio = confidence_ratio(counts);
  return static_cast<std::uint32_t>(ratio.value() * n_bands_) + (ratio.numerator == 0 ? 0 : 1);
}

template <typename Visit>
bool RuleGraph::find_below(Node node, const RowSet& among, Scratch& scratch, Visit visit) const {
  return index_.find_subset(rules_[node].body, scratch.subsets,
                            [&, nodes = node_of_body_.data(), none = size()](BodyId body) {
                              const Node other = std::min(nodes[body], none);
                              return among.contains(other) && visit(other);
                            });
}

template <typename Visit>
bool RuleGraph::find_above(Node node, const RowSet& among, Node first, Node end, Scratch& scratch,
                           Visit visit) const {
  return find_words_above(node, among, first, end, scratch, [&](std::size_t word, Word nodes) {
    for (; nodes != 0; nodes &= nodes - 1) {
      const auto other = static_cast<Node>(word * kWordBits + lowest_bit(nodes));
      if (other != node && is_above(other, node) && visit(other)) return true;
    }
    return false;
  });
}

template <typename Visit>
bool RuleGraph::find_words_above(Node node, const RowSet& among, Node first, Node end,
                                 Scratch& scratch, Visit visit) const {
  if (first >= end || is_longest(node)) return false;
  const Word signature = index_.signature(rules_[node].body);
  std::array<const Word*, kLongestBody + 1> sets;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::size_t n_sets = 0;
  sets[n_sets++] = among.words();
  for (Word rest = signature; rest != 0; rest &= rest - 1) {
    sets[n_sets++] = &planes_[lowest_bit(rest) * stride_];
  }
  const std::size_t first_vector = first / kVectorNodes;
  const std::size_t last_vector = (end - 1) / kVectorNodes;
  for (std::size_t group = first_vector / kWordBits; group <= last_vector / kWordBits; ++group) {
    Word vectors = ~Word{0};
    if (group == first_vector / kWordBits) vectors <<= first_vector % kWordBits;
    if (group == last_vector / kWordBits)
      vectors &= ~Word{0} >> (kWordBits - 1 - last_vector % kWordBits);
    for (Word rest = signature; rest != 0; rest &= rest - 1)
      vectors &= summaries_[group][lowest_bit(rest)];
    const std::size_t n_found = kernels().find_common(sets.data(), n_sets, group * kGroupWords,
                                                      vectors, scratch.common.data());
    for (std::size_t i = 0; i < n_found; ++i) {
      if (visit(scratch.common[i].index, scratch.common[i].bits)) return true;
    }
  }
  return false;
}

}  // namespace druid
