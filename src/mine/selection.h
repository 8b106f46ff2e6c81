#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/runtime.h"
#include "mine/incoming_arcs.h"
#include "mine/large_component.h"
#include "mine/preference.h"
#include "mine/rule_graph.h"

namespace druid {

// None of this changes which rules are selected.
struct SelectorTuning {
  std::size_t cache_entries = std::size_t{1} << 26U;
  // A component must be known to have this many nodes before it is followed as a large one.
  Node least_followed = 160;
  // Following it takes time for every live node, so the search must first have met this many
  // neighbours for each.
  double work_before_following = 1;
};

// Selects the outstanding rules of one head after another.
//
// The definition works in rounds, on all sources at once. No arc joins two sources, and a source
// stays one until it is resolved, so resolving them one at a time, in any order, gives the same
// rules. This runs the path-based search for strong components backwards along the arcs, from a
// strong rule. The first component that it closes has no arc coming in, so it is a source.
// Resolving it removes whole upper parts of the graph unseen, and the search carries on from the
// last point that the removal left intact. A component that grows large is followed as a
// LargeComponent instead, until its root is gone.
class Selector {
 public:
  // A candidate, as it was taken. It removed the live rules above it, and blocked those below.
  struct Candidate {
    Rule rule;
    bool is_outstanding = false;
  };

  Selector(const Lattice& lattice, const BodyIndex& index, const Preference& preference,
           Runtime& runtime, SelectorTuning tuning = {});

  // Returns every candidate, in the order taken. The rules are given as to RuleGraph::assign().
  template <typename Read>
  const std::vector<Candidate>& select(std::size_t size, Read read) {
    candidates_.clear();
    // Rare heads, of which there can be millions, mostly have one rule.
    if (size == 1) {
      read([&](const Rule& rule) { candidates_.push_back({rule, true}); });
    } else {
      graph_.assign(size, read);
      take_candidates();
    }
    return candidates_;
  }
  const std::vector<Candidate>& select(const std::vector<Rule>& rules) {
    return select(rules.size(), reader_of(rules));
  }

 private:
  // A node on the search's path.
  struct Frame {
    Node node;
    Node rank;
    std::uint32_t next;        // The place of its next neighbour.
    std::uint32_t outer_root;  // What `root_` was before it.
  };

  void take_candidates();
  void start_graph();
  void close_up_graph();
  void search_from(Node start);
  void push(Node node);
  void note_work(std::size_t work);
  Node next_unvisited();
  void follow_open_component();
  void advance(LargeComponent& component);
  void resolve_source(Node first_rank);
  bool has_stronger_above(Node node, Node first_rank);
  void take_candidate(Node node);
  void stack(Node node);
  void unwind_stack(std::size_t size);
  void retreat_before(Node rank);

  RuleGraph graph_;
  Preference preference_;
  Runtime& runtime_;
  SelectorTuning tuning_;

  LiveNodes live_;
  RowSet blocked_;
  IncomingArcs arcs_;
  std::vector<Candidate> candidates_;

  RuleGraph::Scratch scratch_;

  std::vector<std::unique_ptr<LargeComponent>> followed_;  // Each is upstream of the one before.
  std::vector<Node> peaks_;                                // Empty until they are needed.

  std::vector<Node> stack_;  // The nodes reached, whose components are still open.
  RowSet stacked_;
  std::vector<Node> ranks_;  // A node's place on the stack, from 1; 0 if it is not there.
  std::vector<Frame> path_;
  std::uint32_t root_ = 0;  // The frame at which the innermost open component starts.

  std::vector<Node> taken_;
  Node lowest_removed_rank_ = kNoNode;
  std::size_t work_ = 0;  // Mostly neighbours met.
  std::size_t work_at_check_ = 0;
};

}  // namespace druid
