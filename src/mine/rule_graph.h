#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/row_set.h"
#include "mine/lattice.h"
#include "mine/rule_store.h"

namespace druid {

using Node = std::uint32_t;
constexpr Node kNoNode = std::numeric_limits<Node>::max();

// A 64-bit summary of each body: one bit for each item, which rare items share if there are more
// than 64. A body can contain another only if its bits do.
class Signatures {
 public:
  Signatures(const Vocabulary& vocabulary, const Lattice& lattice);

  Word operator[](BodyId body) const { return signatures_[body]; }
  // Whether having this signature's bits proves that a body has its items.
  bool is_decisive(Word signature) const { return (signature & shared_bits_) == 0; }

 private:
  std::vector<Word> signatures_;
  Word shared_bits_ = 0;
};

// The nodes of one head's preferability graph, indexed so that the rules below and above a rule can
// be found when they are wanted. No arc is stored. Nodes are numbered roughly by falling power.
class RuleGraph {
 public:
  static constexpr double kBytesPerNode = 2 * sizeof(Rule) + 32;

  RuleGraph(const Lattice& lattice, const Signatures& signatures);

  void assign(const std::vector<Rule>& rules);

  Node size() const { return static_cast<Node>(rules_.size()); }
  const Rule& operator[](Node node) const { return rules_[node]; }

  // Appends the nodes whose bodies lie strictly inside this one's.
  void append_subnodes(Node node, std::vector<Node>& out) const;

  // No node from this one on is stronger than `node`.
  Node stronger_end(Node node) const;

  bool has_longer_bodies(Node node) const {
    return rules_[node].body < lattice_.first_of_length(lattice_.max_length());
  }

  // Finds supernodes among 64 nodes at a time.
  class Above {
   public:
    Above(const RuleGraph& graph, Node node);

    // The first word from `word` to `end` in which some of `among` may be the node or above it, and
    // those nodes; `end` if there is none.
    std::size_t find(const RowSet& among, std::size_t word, std::size_t end, Word& found) const;
    // Confirms one of them.
    bool contains(Node other) const;
    bool is_decisive() const { return is_decisive_; }

   private:
    const RuleGraph& graph_;
    BodyId body_;
    bool is_decisive_;
    std::size_t n_planes_ = 0;
    std::array<const Word*, kLongestBody> planes_;
  };

 private:
  std::uint32_t band(RuleCounts counts) const;
  void sort_by_band(const std::vector<Rule>& rules);
  void index_signatures();
  void append_subsets(BodyId body, const Item* item, const Item* end, std::vector<Node>& out) const;

  const Lattice& lattice_;
  const Signatures& signatures_;
  std::vector<Rule> rules_;
  std::vector<Node> node_of_body_;
  double n_bands_ = 1;
  std::vector<Node> band_ends_;
  std::vector<std::uint32_t> bands_;
  // For each bit of a signature, the nodes that have it, `stride_` words apart.
  AlignedWords planes_;
  std::size_t stride_ = 0;
};

}  // namespace druid
