#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime.h"
#include "mine/preference.h"
#include "mine/rule_graph.h"

namespace druid {

// The nodes of a graph that have not been removed.
struct LiveNodes {
  RowSet set;
  Node first = 0;  // None is lower.
};

// Finds the arcs into a node. The graph's arcs are never listed: only a node that a search reaches
// has its neighbours looked up, and an arc that bounds leave in doubt is tested only if it would
// tell the search something new. A cache of limited size keeps that work for the node's next visit.
// Threads may work on different nodes at once, each as its own `worker`.
class IncomingArcs {
 public:
  // The nodes that have, or may have, an arc to some node.
  struct Neighbours {
    Node* nodes = nullptr;
    std::uint32_t size = 0;
    bool is_cached = false;
    bool beats_subnodes = false;  // The node is stronger than all of its subnodes.
  };

  IncomingArcs(const RuleGraph& graph, const LiveNodes& live, const Preference& preference,
               std::size_t cache_entries, Runtime& runtime);
  IncomingArcs(const IncomingArcs&) = delete;
  IncomingArcs& operator=(const IncomingArcs&) = delete;
  ~IncomingArcs();

  // Forgets everything, and lets that many workers share the cache.
  void reset(unsigned n_workers);
  bool is_full() const;

  // Unless `must_last`, the neighbours may be gone once this worker opens another node.
  void open(Node node, unsigned worker, bool must_last) {
    if (!neighbours_[node].is_cached) look_up(node, workers_[worker], must_last);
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
      } else if (!live_.set.contains(other) || (nodes[i] == other && !has_arc(other, node))) {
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

  RuleGraph::Scratch& scratch(unsigned worker) { return workers_[worker].scratch; }

 private:
  // Set on a neighbour once its arc is known to exist.
  static constexpr Node kConfirmed = kMostBodies + 1;

  struct alignas(64) Worker {
    RuleGraph::Scratch scratch;
    std::vector<Node> found;
    // The cache. No block ever grows past the room that it started with, so none moves.
    std::vector<std::vector<Node>> blocks;
    std::size_t n_blocks_used = 0;
    std::size_t n_entries = 0;
    double bytes = 0;
  };

  void look_up(Node node, Worker& worker, bool must_last);
  Node* store(Worker& worker);
  bool has_arc(Node from, Node to) const;

  const RuleGraph& graph_;
  const LiveNodes& live_;
  const Preference& preference_;
  std::size_t cache_entries_;
  std::size_t entries_per_worker_ = 0;
  Runtime& runtime_;
  std::vector<Neighbours> neighbours_;
  std::vector<Worker> workers_;
};

}  // namespace druid
