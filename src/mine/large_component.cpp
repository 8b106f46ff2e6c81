#include "mine/large_component.h"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <utility>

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
  constexpr std::size_t kWordsAtOnce = 16;
  std::atomic<std::size_t> next_word{0};
  const auto collect = [&](std::vector<Node>& found) {
    RuleGraph::Scratch scratch;
    const std::size_t n_words = divide_up(graph.size(), kWordBits);
    for (std::size_t first = 0; (first = next_word.fetch_add(kWordsAtOnce)) < n_words;) {
      runtime.check();
      for (std::size_t word = first; word < std::min(first + kWordsAtOnce, n_words); ++word) {
        for_each_node(word, live.set.words()[word], [&](Node node) {
          const auto is_as_strong = [&, counts = graph[node].counts](Node other) {
            return !is_stronger(counts, graph[other].counts);
          };
          if (!graph.find_below(node, live.set, scratch, is_as_strong)) found.push_back(node);
        });
      }
    }
  };
  std::vector<Node> peaks;
  std::vector<Node> more;
  runtime.with_help([&] { collect(more); }, [&](const auto& /*is_helped*/) { collect(peaks); });
  peaks.insert(peaks.end(), more.begin(), more.end());
  std::sort(peaks.begin(), peaks.end(),
            [&](Node a, Node b) { return graph[a].body < graph[b].body; });
  return peaks;
}

LargeComponent::LargeComponent(const RuleGraph& graph, const LiveNodes& live,
                               const Preference& preference, Runtime& runtime, Node root,
                               const std::vector<Node>& peaks)
    : graph_(graph),
      live_(live),
      runtime_(runtime),
      root_(root),
      to_root_(graph, live, preference, runtime, root, Way::kToRoot),
      from_root_(graph, live, preference, runtime, root, Way::kFromRoot) {
  const std::size_t n_seeds = count_seeds(live, peaks.size());
  const auto sort_peaks = [&](const auto& /*is_helped*/) {
    to_root_.update(n_seeds);
    for (const Node peak : peaks) {
      if (!to_root_.has_path(peak)) continue;
      peaks_.push_back({peak, peak});
      const auto has_arc_up = [&](Node below) {
        return preference.has_arc(graph[below], graph[peak]);
      };
      if (!graph.find_below(peak, live.set, scratch_, has_arc_up)) bases_.push_back(peak);
    }
  };
  runtime.with_help([&] { from_root_.update(n_seeds); }, sort_peaks);
}

// The paths to the root and those from it are independent, so a helper can seek the second kind.
// Until it is done, the paths that candidates() will want are sought ahead.
Node LargeComponent::next_upstream() {
  while (!upstream_.empty() && !live_.set.contains(upstream_.back())) upstream_.pop_back();
  if (!upstream_.empty()) return upstream_.back();

  const std::size_t n_seeds = count_seeds(live_, peaks_.size());
  bool is_updated = false;
  const auto find_upstream = [&](const std::vector<Node>& bases) {
    if (!std::exchange(is_updated, true)) from_root_.update(n_seeds);
    upstream_.clear();
    std::copy_if(bases.begin(), bases.end(), std::back_inserter(upstream_),
                 [&](Node base) { return !from_root_.has_path(base); });
  };
  const auto keep_bases = [&](const auto& is_helped) {
    to_root_.update(n_seeds);
    keep_if(bases_, [&](Node base) { return to_root_.has_path(base); });
    for (auto peak = peaks_.begin(); peak != peaks_.end() && is_helped(); ++peak) {
      if (to_root_.has_path(peak->node)) has_stronger_above(*peak);
    }
  };
  runtime_.with_help([&, bases = bases_] { find_upstream(bases); }, keep_bases);
  find_upstream(bases_);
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
