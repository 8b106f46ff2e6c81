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
// rules. This runs Tarjan's search backwards along the arcs from a strong rule. The first component
// that it closes has no arc coming in, so it is a source. Resolving it removes whole upper parts of
// the graph unseen, and the search carries on from the last point that the removal left intact.
class Selector {
 public:
  // A candidate, as it was taken. It removed the live rules above it, and blocked those below.
  struct Candidate {
    Rule rule;
    bool is_outstanding;
  };

  Selector(const Lattice& lattice, const Signatures& signatures, Preference preference,
           Runtime& runtime);

  // Returns every candidate, in the order taken.
  const std::vector<Candidate>& select(const std::vector<Rule>& rules);

 private:
  // A node whose incoming arcs are being followed: first from below, then from above.
  struct Frame {
    Node node;
    Node low;  // The lowest rank on the stack that is known to reach it.
    Node above_end;
    Node next_above;
    std::size_t below_begin;
    std::size_t next_below;
  };
  struct Visit {
    Node node;
    bool may_be_candidate;  // It is stronger than all of its subnodes.
  };

  void search_from(Node root);
  void push(Node node);
  Node next_unvisited(Frame& frame);
  Node next_from_below(Frame& frame);
  Node next_from_above(Frame& frame);
  void resolve_source(std::size_t first);
  bool has_stronger_above(Node node, std::size_t first) const;
  void take_candidate(Node node);
  void unwind_stack(std::size_t size);
  void retreat_below(Node rank);

  RuleGraph graph_;
  Preference preference_;
  Runtime& runtime_;
  RowSet live_;
  RowSet blocked_;
  RowSet stacked_;
  std::size_t first_live_word_ = 0;
  std::vector<Node> ranks_;  // A node's place on the stack, from 1; 0 if it is not there.
  std::vector<Visit> stack_;
  std::vector<Frame> frames_;
  std::vector<Node> below_;  // The subnodes of each frame, end to end.
  std::vector<Node> taken_;
  Node lowest_removed_rank_ = kNoNode;
  std::vector<Candidate> candidates_;
  std::uint64_t n_visits_ = 0;
};

}  // namespace druid
