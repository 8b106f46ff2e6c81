#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime.h"
#include "core/unfilled_array.h"
#include "mine/preference.h"
#include "mine/rule_graph.h"

namespace druid {

// Finds the arcs into a node. The graph's arcs are never listed: only a node that a search reaches
// has its neighbours looked up, and an arc that bounds leave in doubt is tested only if it would
// tell the search something new. A cache of limited size keeps that work for the node's next visit.
class IncomingArcs {
 public:
  // The nodes that have, or may have, an arc to some node.
  struct Neighbours {
    Node* nodes = nullptr;
    std::uint32_t size = 0;
    bool beats_subnodes = false;  // The node is stronger than all of its subnodes.
  };

  IncomingArcs(const RuleGraph& graph, const LiveNodes& live, const Preference& preference,
               std::size_t cache_entries, Runtime& runtime);
  IncomingArcs(const IncomingArcs&) = delete;
  IncomingArcs& operator=(const IncomingArcs&) = delete;
  ~IncomingArcs();

  // Forgets everything.
  void reset();
  bool is_full() const { return n_entries_ > cache_entries_; }

  void open(Node node) {
    if (!opened_.contains(node)) look_up(node);
  }
  bool beats_subnodes(Node node) const { return neighbours_[node].beats_subnodes; }
  std::uint32_t n_neighbours(Node node) const { return neighbours_[node].size; }

  // The first live neighbour of an open node, from place `at` on, that is wanted and has an arc to
  // it; `at` is left at that neighbour. kNoNode if there is none.
  template <typename IsWanted>
  Node next_arc(Node node, std::uint32_t& at, IsWanted is_wanted) {
    Neighbours& own = neighbours_[node];
    Node* nodes = own.nodes;
    for (std::uint32_t i = at, size = own.size; i < size;) {
      const Node other = nodes[i] & ~kConfirmed;
      if (!is_wanted(other)) {
        ++i;
      } else if (!live_.set.contains(other) ||
                 (nodes[i] == other && !preference_.has_arc(graph_[other], graph_[node]))) {
        nodes[i] = nodes[--size];
        own.size = size;
      } else {
        nodes[i] |= kConfirmed;
        at = i;
        return other;
      }
    }
    return kNoNode;
  }

 private:
  // Set on a neighbour once its arc is known to exist.
  static constexpr Node kConfirmed = kMostBodies + 1;

  void look_up(Node node);
  Node* store();

  const RuleGraph& graph_;
  const LiveNodes& live_;
  const Preference& preference_;
  std::size_t cache_entries_;
  Runtime& runtime_;
  UnfilledArray<Neighbours> neighbours_{0};  // Of the opened nodes, which are few.
  RowSet opened_;
  RuleGraph::Scratch scratch_;
  std::vector<Node> found_;
  // The cache. No block ever grows past the room that it started with, so none moves.
  std::vector<std::vector<Node>> blocks_;
  std::size_t n_blocks_used_ = 0;
  std::size_t n_entries_ = 0;
  double bytes_ = 0;
};

}  // namespace druid
