#include "mine/component_sweep.h"

#include <algorithm>
#include <utility>

#include "mine/visit_nodes.h"

namespace druid {

// In order, neighbouring nodes are near in memory, and threads seldom write to the same cache line.
void ComponentSweep::sort_nodes(std::vector<Node>& nodes) {
  if (nodes.size() * kWordBits * kVectorWords < graph_.size()) {
    std::sort(nodes.begin(), nodes.end());
    return;
  }
  sorted_.reset(graph_.size());
  for (const Node node : nodes) sorted_.insert(node);
  Node* next = nodes.data();
  sorted_.for_each([&](std::size_t node) { *next++ = static_cast<Node>(node); });
}

bool ComponentSweep::complete(std::vector<Node>& nodes, bool use_threads) {
  if (marks_.size() < graph_.size()) marks_ = std::vector<std::atomic<Mark>>(graph_.size());
  for (const Node node : nodes) marks_[node].store(Mark::kInside, std::memory_order_relaxed);

  const std::size_t n_known = nodes.size();
  for (std::vector<Node> frontier = nodes; !frontier.empty();) {
    visit_nodes(
        frontier, frontier, use_threads, runtime_,
        [&](Node node, unsigned worker, std::vector<Node>& found) {
          arcs_.open(node, worker, false);
          const auto is_new = [marks = marks_.data()](Node other) {
            return marks[other].load(std::memory_order_relaxed) == Mark::kNone;
          };
          std::uint32_t at = 0;
          for (Node other = 0; (other = arcs_.next_arc(node, at, is_new)) != kNoNode; ++at) {
            if (marks_[other].exchange(Mark::kReaches, std::memory_order_relaxed) == Mark::kNone) {
              found.push_back(other);
            }
          }
        });
    sort_nodes(frontier);
    nodes.insert(nodes.end(), frontier.begin(), frontier.end());
  }

  std::vector<Node> outside(nodes.begin() + static_cast<std::ptrdiff_t>(n_known), nodes.end());
  // Most arcs run from stronger to weaker rules, so in this order few passes are needed.
  sort_nodes(outside);
  for (std::size_t n_before = 0; !outside.empty() && outside.size() != n_before;) {
    n_before = outside.size();
    visit_nodes(outside, outside, use_threads, runtime_,
                [&](Node node, unsigned worker, std::vector<Node>& still_outside) {
                  arcs_.open(node, worker, false);
                  std::uint32_t at = 0;
                  if (arcs_.next_arc(node, at, [&](Node other) {
                        return mark(other) == Mark::kInside;
                      }) == kNoNode) {
                    still_outside.push_back(node);
                  } else {
                    marks_[node].store(Mark::kInside, std::memory_order_relaxed);
                  }
                });
  }

  for (const Node node : nodes) marks_[node].store(Mark::kNone, std::memory_order_relaxed);
  if (outside.empty()) return true;
  nodes = std::move(outside);
  return false;
}

}  // namespace druid
