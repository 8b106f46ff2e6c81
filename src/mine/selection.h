#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime.h"
#include "mine/preference.h"
#include "mine/rule_graph.h"

namespace druid {

// Selects the outstanding rules of one head after another.
//
// The definition works in rounds, on all sources at once. No arc joins two sources, and a source
// stays one until it is resolved, so resolving them one at a time, in any order, gives the same
// rules. This runs the path-based search for strong components backwards along the arcs, from a
// strong rule. The first component that it closes has no arc coming in, so it is a source.
// Resolving it removes whole upper parts of the graph unseen, and the search carries on from the
// last point that the removal left intact.
//
// The graph's arcs are never listed. Only a node that the search reaches has its neighbours looked
// up, and an arc is tested only if it would tell the search something new. A cache of fixed size
// keeps that work for when the node is reached again.
class Selector {
 public:
  // A candidate, as it was taken. It removed the live rules above it, and blocked those below.
  struct Candidate {
    Rule rule;
    bool is_outstanding;
  };

  static constexpr std::size_t kCacheEntries = std::size_t{1} << 23U;

  Selector(const Lattice& lattice, const BodyIndex& index, Preference preference, Runtime& runtime,
           std::size_t cache_entries = kCacheEntries);

  // Returns every candidate, in the order taken.
  const std::vector<Candidate>& select(const std::vector<Rule>& rules);

 private:
  // A node's stretch of `neighbours_`: the nodes that have, or may have, an arc to it.
  struct Neighbours {
    std::uint32_t begin;
    std::uint32_t end;
  };
  // A node on the search's path.
  struct Frame {
    Node node;
    Node rank;
    std::uint32_t next;        // Its next neighbour.
    std::uint32_t outer_root;  // What `root_` was before it.
  };

  void search_from(Node start);
  void push(Node node);
  void pop();
  void list_neighbours(Node node);
  Node next_unvisited();
  bool has_arc(Node from, Node to) const;
  void resolve_source(Node first_rank);
  bool has_stronger_above(Node node, Node first_rank);
  void take_candidate(Node node);
  void unwind_stack(std::size_t size);
  void retreat_before(Node rank);

  RuleGraph graph_;
  Preference preference_;
  Runtime& runtime_;
  std::size_t cache_entries_;

  RowSet live_;
  RowSet blocked_;
  Node first_live_ = 0;
  std::vector<Candidate> candidates_;

  RowSet cached_;
  RowSet beats_subnodes_;  // Of the nodes reached, those that are stronger than all their subnodes.
  std::vector<Node> neighbours_;
  std::vector<Neighbours> neighbours_of_;

  std::vector<Node> stack_;  // The nodes reached, whose components are still open.
  RowSet stacked_;
  std::vector<Node> ranks_;  // A node's place on the stack, from 1; 0 if it is not there.
  std::vector<Frame> path_;
  std::uint32_t root_ = 0;  // The frame at which the innermost open component starts.

  std::vector<Node> taken_;
  std::vector<Node> below_;
  Node lowest_removed_rank_ = kNoNode;
  std::size_t work_ = 0;
};

}  // namespace druid
