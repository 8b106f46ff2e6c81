#include "mine/root_paths.h"

#include <algorithm>

namespace druid {

RootPaths::RootPaths(const RuleGraph& graph, const LiveNodes& live, const Preference& preference,
                     Runtime& runtime, Node root, Way way)
    : graph_(graph),
      live_(live),
      preference_(preference),
      runtime_(runtime),
      way_(way),
      joined_(graph.set_size()),
      unknown_(live.set),
      reached_(graph.set_size()),
      ranks_(graph.size()) {
  join({root, root});
}

// Whether a path may go on from `node` to its neighbour `next`, as it nears the root.
bool RootPaths::is_step(Node node, Node next) {
  ++work_;
  return preference_.has_arc(graph_[node], graph_[next]) == (way_ == Way::kToRoot);
}

// Calls visit(other) for the nodes of `among` that are a step onward from this one, or a step back,
// until it returns true. Subnodes come first, since none is removed before the node.
template <typename Visit>
bool RootPaths::find_step(Node node, bool is_onward, const RowSet& among, Visit visit) {
  constexpr std::size_t kVisitsBetweenChecks = 256;
  if (++n_visits_ % kVisitsBetweenChecks == 0) runtime_.check();
  constexpr std::size_t kWorkOfLooking = 8;
  work_ += kWorkOfLooking;
  const auto visit_step = [&](Node other) {
    return is_step(node, other) == is_onward && visit(other);
  };
  const bool is_outgoing = is_onward == (way_ == Way::kToRoot);
  return graph_.find_below(node, among, scratch_, visit_step) ||
         graph_.find_above(node, among, live_.first,
                           is_outgoing ? graph_.size() : graph_.stronger_end(node), scratch_,
                           visit_step);
}

void RootPaths::join(Link link) {
  links_.push_back(link);
  joined_.insert(link.node);
  unknown_.erase(link.node);
}

template <typename IsEnough>
void RootPaths::spread(IsEnough is_enough) {
  for (; n_spread_ < links_.size(); ++n_spread_) {
    const Node next = links_[n_spread_].node;
    const auto add = [&](Node node) {
      join({node, next});
      return is_enough();
    };
    if (is_enough() || find_step(next, false, unknown_, add)) return;
  }
  unknown_.reset(graph_.set_size());
}

void RootPaths::update(std::size_t n_seeds) {
  unknown_ &= live_.set;
  joined_ &= live_.set;
  std::size_t n_kept = 0;
  for (const Link link : links_) {
    if (!joined_.contains(link.node)) continue;
    if (joined_.contains(link.next)) {
      links_[n_kept++] = link;
    } else {
      joined_.erase(link.node);
      unknown_.insert(link.node);
    }
  }
  links_.resize(n_kept);

  n_spread_ = 0;
  n_seeds_ = n_seeds;
  constexpr std::size_t kWorkPerSeed = 48;
  turn_ = (n_seeds + 1) * kWorkPerSeed;
  turn_end_ = work_ + turn_;
}

void RootPaths::seed_if_below(std::size_t fewest, const std::atomic<bool>& is_over) {
  if (links_.size() >= fewest) return;
  spread([&] { return links_.size() >= n_seeds_ || is_over; });
  turn_end_ = work_ + turn_;
}

bool RootPaths::has_path(Node node) {
  while (unknown_.contains(node)) {
    if (work_ < turn_end_) {
      seek(node);
    } else {
      spread([this, end = work_ + turn_] { return work_ >= end; });
      turn_ += turn_ / 2;
      turn_end_ = work_ + turn_;
    }
  }
  return joined_.contains(node);
}

// Tarjan's search. A strong component that it completes leads nowhere else, and so has no path.
void RootPaths::seek(Node start) {
  bool is_found = enter(start);
  while (!is_found && !path_.empty() && work_ < turn_end_) {
    Frame& frame = path_.back();
    if (steps_.size() > frame.first_step) {
      const Node next = steps_.back();
      steps_.pop_back();
      if (!unknown_.contains(next) || ranks_[next] >= frame.lowest || !is_step(frame.node, next))
        continue;
      if (ranks_[next] != 0) {
        frame.lowest = ranks_[next];
      } else {
        is_found = enter(next);
      }
    } else if (!list_more_above(frame)) {
      leave();
    }
  }
  if (is_found) join_path(start);
  path_.clear();
  for (const Node node : open_) ranks_[node] = 0;
  open_.clear();
  steps_.clear();
}

// A short rule has most of the graph above it, and one of the first few is likely to lead on.
bool RootPaths::list_more_above(Frame& frame) {
  constexpr Node kNodesAtOnce = RuleGraph::kGroupWords * kWordBits;
  const Node end = way_ == Way::kToRoot ? graph_.size() : graph_.stronger_end(frame.node);
  const Node first = frame.listed_end;
  if (first >= end || graph_.is_longest(frame.node)) return false;
  frame.listed_end = std::min(end, (first / kNodesAtOnce + 1) * kNodesAtOnce);
  graph_.find_above(frame.node, unknown_, first, frame.listed_end, scratch_, [&](Node above) {
    steps_.push_back(above);
    return false;
  });
  // Strong supernodes are tried first, since they are the likeliest to lead on.
  std::reverse(steps_.begin() + static_cast<std::ptrdiff_t>(frame.first_step), steps_.end());
  return true;
}

// The search's path ends a step from the last link. A long path would break at the next removal,
// so a shortest one among the open nodes takes its place.
void RootPaths::join_path(Node start) {
  constexpr std::size_t kLongestKept = 24;
  if (path_.size() <= kLongestKept) {
    for (; !path_.empty(); path_.pop_back()) join({path_.back().node, links_.back().node});
    return;
  }
  for (const Node node : open_) reached_.insert(node);
  for (std::size_t link = links_.size() - 1; !joined_.contains(start); ++link) {
    const Node next = links_[link].node;
    find_step(next, false, reached_, [&](Node node) {
      join({node, next});
      reached_.erase(node);
      return node == start;
    });
  }
  for (const Node node : open_) reached_.erase(node);
}

// Joins the node if it is one step from a joined one, and otherwise adds it to the path.
bool RootPaths::enter(Node node) {
  if (find_step(node, true, joined_, [&](Node next) {
        join({node, next});
        return true;
      })) {
    return true;
  }
  open_.push_back(node);
  ranks_[node] = static_cast<std::uint32_t>(open_.size());
  path_.push_back({node, ranks_[node], steps_.size(), live_.first});
  graph_.find_below(node, unknown_, scratch_, [&](Node below) {
    steps_.push_back(below);
    return false;
  });
  return false;
}

void RootPaths::leave() {
  const Frame done = path_.back();
  path_.pop_back();
  if (done.lowest < ranks_[done.node]) {
    path_.back().lowest = std::min(path_.back().lowest, done.lowest);
    return;
  }
  for (; open_.size() >= done.lowest; open_.pop_back()) {
    ranks_[open_.back()] = 0;
    unknown_.erase(open_.back());
  }
}

}  // namespace druid
