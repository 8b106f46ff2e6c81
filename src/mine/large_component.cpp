#include "mine/large_component.h"

#include <algorithm>
#include <atomic>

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
  runtime.with_help([&] { collect(peaks); }, [&](const auto& /*is_over*/) { collect(more); });
  peaks.insert(peaks.end(), more.begin(), more.end());
  std::sort(peaks.begin(), peaks.end(),
            [&](Node a, Node b) { return graph[a].body < graph[b].body; });
  return peaks;
}

LargeComponent::LargeComponent(const RuleGraph& graph, const LiveNodes& live,
                               const Preference& preference, Runtime& runtime, Node root,
                               const std::vector<Node>& peaks)
    : to_root_(graph, live, preference, runtime, root, Way::kToRoot),
      from_root_(graph, live, preference, runtime, root, Way::kFromRoot),
      graph_(graph),
      live_(live),
      runtime_(runtime),
      root_(root) {
  const std::size_t n_seeds = count_seeds(live, peaks.size());
  to_root_.update(n_seeds);
  from_root_.update(n_seeds);
  seek_to_root([&] {
    to_root_.seed();
    for (const Node peak : peaks) {
      if (!to_root_.has_path(peak)) continue;
      peaks_.push_back({peak, kNoNode});
      const auto has_arc_up = [&](Node below) {
        return preference.has_arc(graph[below], graph[peak]);
      };
      if (!graph.find_below(peak, live.set, scratch_, has_arc_up)) bases_.push_back(peak);
    }
  });
}

// The two ways are independent, so while one is in use, a helper can prepare the other.
void LargeComponent::seek_to_root(const std::function<void()>& seek) {
  runtime_.with_help(seek,
                     [&](const std::atomic<bool>& is_over) { from_root_.seed_ahead(is_over); });
}

void LargeComponent::seek_from_root() {
  const auto seek = [&] {
    from_root_.seed();
    for (const Node base : bases_) from_root_.has_path(base);
  };
  runtime_.with_help(seek, [&](const std::atomic<bool>& is_over) {
    to_root_.seed();
    for (auto peak = peaks_.begin(); peak != peaks_.end() && !is_over; ++peak) {
      if (to_root_.has_path(peak->node)) has_stronger_above(*peak);
    }
  });
}

Node LargeComponent::next_upstream() {
  while (!upstream_.empty() && !live_.set.contains(upstream_.back())) upstream_.pop_back();
  if (!upstream_.empty()) return upstream_.back();

  const std::size_t n_seeds = count_seeds(live_, peaks_.size());
  to_root_.update(n_seeds);
  from_root_.update(n_seeds);
  seek_from_root();
  to_root_.seed();
  keep_if(bases_, [&](Node base) { return to_root_.has_path(base); });
  for (const Node base : bases_) {
    if (!from_root_.has_path(base)) upstream_.push_back(base);
  }
  std::sort(upstream_.rbegin(), upstream_.rend());
  return upstream_.empty() ? kNoNode : upstream_.back();
}

// A source holds all that reaches it.
std::vector<Node> LargeComponent::candidates() {
  std::vector<Node> found;
  seek_to_root([&] {
    keep_if(peaks_, [&](Peak peak) { return to_root_.has_path(peak.node); });
    for (Peak& peak : peaks_) {
      if (!has_stronger_above(peak)) found.push_back(peak.node);
    }
  });
  return found;
}

bool LargeComponent::has_stronger_above(Peak& peak) {
  if (peak.stronger != kNoNode && to_root_.has_path(peak.stronger)) return true;
  peak.stronger = kNoNode;
  const auto is_inside_and_stronger = [&](Node other) {
    if (is_stronger(graph_[other].counts, graph_[peak.node].counts) && to_root_.has_path(other)) {
      peak.stronger = other;
    }
    return peak.stronger != kNoNode;
  };
  return graph_.find_above(peak.node, live_.set, live_.first, graph_.stronger_end(peak.node),
                           scratch_, is_inside_and_stronger);
}

}  // namespace druid
