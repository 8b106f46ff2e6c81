#pragma once

#include <functional>
#include <vector>

#include "mine/root_paths.h"

namespace druid {

// The live nodes that are stronger than all of their subnodes, shortest first. Every candidate is
// such a peak, and they are a few percent of a large graph.
std::vector<Node> find_peaks(const RuleGraph& graph, const LiveNodes& live, Runtime& runtime);

// The strong component of a root. A large one is a source dozens of times, and loses a few percent
// of its nodes each time, so it is never listed: paths are sought for the peaks alone.
class LargeComponent {
 public:
  LargeComponent(const RuleGraph& graph, const LiveNodes& live, const Preference& preference,
                 Runtime& runtime, Node root, const std::vector<Node>& peaks);

  bool is_gone() const { return !live_.set.contains(root_); }

  // A live node that reaches the component from outside, or kNoNode if it is a source.
  Node next_upstream();
  // Given that it is a source.
  std::vector<Node> candidates();

 private:
  struct Peak {
    Node node;
    Node stronger;  // A stronger supernode that was in the component when last seen, if any.
  };

  void seek_to_root(const std::function<void()>& seek);
  void seek_from_root();
  bool has_stronger_above(Peak& peak);

  RootPaths to_root_;
  RootPaths from_root_;
  const RuleGraph& graph_;
  const LiveNodes& live_;
  Runtime& runtime_;
  Node root_;
  std::vector<Peak> peaks_;
  // The peaks with no arc from below. Every node is one, or is reached from one.
  std::vector<Node> bases_;
  std::vector<Node> upstream_;
  RuleGraph::Scratch scratch_;
};

}  // namespace druid
