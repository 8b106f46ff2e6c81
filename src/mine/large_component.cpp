#include "mine/large_component.h"

#include <algorithm>

namespace druid {
namespace {

// More seeds shorten the peaks' searches, but take time to find and to keep.
std::size_t count_seeds(const LiveNodes& live, std::size_t n_peaks) {
  return std::min(live.size / 16, 4 * n_peaks);
}

template <typename T, typename IsKept>
void keep_if(std::vector<T>& values, IsKept is_kept) {
  const auto is_dropped = [&](const T& value) { return !is_kept(value); };
  values.erase(std::remove_if(values.begin(), values.end(), is_dropped), values.end());
}

}  // namespace

std::vector<Node> find_peaks(const RuleGraph& graph, const LiveNodes& live, Runtime& runtime) {
  std::vector<Node> peaks;
  RuleGraph::Scratch scratch;
  Node n_seen = 0;
  live.set.for_each([&](std::size_t n) {
    constexpr Node kNodesBetweenChecks = 1024;
    if (++n_seen % kNodesBetweenChecks == 0) runtime.check();
    const auto node = static_cast<Node>(n);
    const RuleCounts counts = graph[node].counts;
    if (!graph.find_below(node, live.set, scratch,
                          [&](Node other) { return !is_stronger(counts, graph[other].counts); })) {
      peaks.push_back(node);
    }
  });
  std::sort(peaks.begin(), peaks.end(),
            [&](Node a, Node b) { return graph[a].body < graph[b].body; });
  return peaks;
}

LargeComponent::LargeComponent(const RuleGraph& graph, const LiveNodes& live,
                               const Preference& preference, Runtime& runtime, Node root,
                               const std::vector<Node>& peaks)
    : graph_(graph),
      live_(live),
      root_(root),
      to_root_(graph, live, preference, runtime, root, Way::kToRoot),
      from_root_(graph, live, preference, runtime, root, Way::kFromRoot) {
  to_root_.update(count_seeds(live, peaks.size()));
  for (const Node peak : peaks) {
    if (!to_root_.has_path(peak)) continue;
    peaks_.push_back({peak, peak});
    const auto has_arc_up = [&](Node below) {
      return preference.has_arc(graph[below], graph[peak]);
    };
    if (!graph.find_below(peak, live.set, scratch_, has_arc_up)) bases_.push_back(peak);
  }
}

Node LargeComponent::next_upstream() {
  while (!upstream_.empty() && !live_.set.contains(upstream_.back())) upstream_.pop_back();
  if (!upstream_.empty()) return upstream_.back();

  const std::size_t n_seeds = count_seeds(live_, peaks_.size());
  to_root_.update(n_seeds);
  from_root_.update(n_seeds);
  keep_if(bases_, [&](Node base) { return to_root_.has_path(base); });
  for (const Node base : bases_) {
    if (!from_root_.has_path(base)) upstream_.push_back(base);
  }
  std::sort(upstream_.rbegin(), upstream_.rend());
  return upstream_.empty() ? kNoNode : upstream_.back();
}

// A source holds all that reaches it.
std::vector<Node> LargeComponent::candidates() {
  keep_if(peaks_, [&](Peak peak) { return to_root_.has_path(peak.node); });
  std::vector<Node> found;
  for (Peak& peak : peaks_) {
    if (!has_stronger_above(peak)) found.push_back(peak.node);
  }
  return found;
}

bool LargeComponent::has_stronger_above(Peak& peak) {
  const auto is_inside_and_stronger = [&](Node other) {
    peak.stronger = other;
    return is_stronger(graph_[other].counts, graph_[peak.node].counts) && to_root_.has_path(other);
  };
  return is_inside_and_stronger(peak.stronger) ||
         graph_.find_above(peak.node, live_.set, live_.first, graph_.stronger_end(peak.node),
                           scratch_, is_inside_and_stronger);
}

}  // namespace druid
