#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "mine/incoming_arcs.h"

namespace druid {

// Completes a large strong component breadth first, which threads can share: it gathers all that
// reaches the component, and then keeps what the component reaches in turn.
class ComponentSweep {
 public:
  ComponentSweep(const RuleGraph& graph, IncomingArcs& arcs, Runtime& runtime)
      : graph_(graph), arcs_(arcs), runtime_(runtime) {}

  // `nodes` starts as part of a component. If that component is a source, this returns true and
  // `nodes` is all of it. Otherwise `nodes` is what reaches it from outside, in order.
  bool complete(std::vector<Node>& nodes, bool use_threads);

 private:
  enum class Mark : std::uint8_t { kNone, kReaches, kInside };

  void sort_nodes(std::vector<Node>& nodes);
  Mark mark(Node node) const { return marks_[node].load(std::memory_order_relaxed); }

  const RuleGraph& graph_;
  IncomingArcs& arcs_;
  Runtime& runtime_;
  std::vector<std::atomic<Mark>> marks_;
  RowSet sorted_;
};

}  // namespace druid
