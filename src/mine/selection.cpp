#include "mine/selection.h"

#include <algorithm>

namespace druid {

Selector::Selector(const Lattice& lattice, const Signatures& signatures, Preference preference,
                   Runtime& runtime)
    : graph_(lattice, signatures), preference_(preference), runtime_(runtime) {}

const std::vector<Selector::Candidate>& Selector::select(const std::vector<Rule>& rules) {
  graph_.assign(rules);
  live_.reset(graph_.size());
  live_.insert_run(0, graph_.size());
  blocked_.reset(graph_.size());
  stacked_.reset(graph_.size());
  ranks_.assign(graph_.size(), 0);
  candidates_.clear();
  for (first_live_word_ = 0; first_live_word_ < live_.n_words(); ++first_live_word_) {
    while (const Word live = live_.words()[first_live_word_]) {
      search_from(static_cast<Node>(first_live_word_ * kWordBits + lowest_bit(live)));
    }
  }
  return candidates_;
}

void Selector::search_from(Node root) {
  push(root);
  while (!frames_.empty()) {
    const Node next = next_unvisited(frames_.back());
    if (next != kNoNode) {
      push(next);
      continue;
    }
    const Frame done = frames_.back();
    frames_.pop_back();
    below_.resize(done.below_begin);
    if (done.low == ranks_[done.node]) {
      resolve_source(done.low - 1);
    } else {
      frames_.back().low = std::min(frames_.back().low, done.low);
    }
  }
}

void Selector::push(Node node) {
  constexpr std::uint64_t kVisitsBetweenChecks = 64;
  if (++n_visits_ % kVisitsBetweenChecks == 0) runtime_.check();
  const std::size_t begin = below_.size();
  graph_.append_subnodes(node, below_);
  const RuleCounts counts = graph_[node].counts;
  const bool is_strongest =
      std::all_of(below_.begin() + static_cast<std::ptrdiff_t>(begin), below_.end(),
                  [&](Node below) { return is_stronger(counts, graph_[below].counts); });
  stack_.push_back({node, is_strongest});
  stacked_.insert(node);
  ranks_[node] = static_cast<Node>(stack_.size());
  const Node above_end = graph_.has_longer_bodies(node) ? graph_.stronger_end(node) : 0;
  frames_.push_back({node, ranks_[node], above_end, 0, begin, begin});
}

// The next node with an arc into the frame's that is not on the stack. The frame stays at that node
// until it has joined the stack or been removed.
Node Selector::next_unvisited(Frame& frame) {
  const Node below = next_from_below(frame);
  return below != kNoNode ? below : next_from_above(frame);
}

Node Selector::next_from_below(Frame& frame) {
  const RuleCounts counts = graph_[frame.node].counts;
  for (; frame.next_below < below_.size(); ++frame.next_below) {
    const Node other = below_[frame.next_below];
    if (ranks_[other] >= frame.low || preference_.prefers_longer(counts, graph_[other].counts)) {
      continue;
    }
    if (ranks_[other] == 0) return other;
    frame.low = ranks_[other];
  }
  return kNoNode;
}

Node Selector::next_from_above(Frame& frame) {
  if (frame.next_above >= frame.above_end) return kNoNode;
  const RuleCounts counts = graph_[frame.node].counts;
  const RuleGraph::Above above(graph_, frame.node);
  const std::size_t end = divide_up(frame.above_end, kWordBits);
  Word found = 0;
  for (std::size_t word = std::max<std::size_t>(frame.next_above / kWordBits, first_live_word_);
       (word = above.find(live_, word, end, found)) < end; ++word) {
    for (; found != 0; found &= found - 1) {
      const auto other = static_cast<Node>(word * kWordBits + lowest_bit(found));
      if (other < frame.next_above || ranks_[other] >= frame.low) continue;
      const RuleCounts longer = graph_[other].counts;
      if (!is_stronger(longer, counts) || !above.contains(other) ||
          !preference_.differs(longer, counts)) {
        continue;
      }
      if (ranks_[other] == 0) {
        frame.next_above = other;
        return other;
      }
      frame.low = ranks_[other];
    }
  }
  return kNoNode;
}

// The source is the stack from `first` on. Any subnode that is as strong as a node has an arc to
// it, and so lies in the same source.
void Selector::resolve_source(std::size_t first) {
  taken_.clear();
  for (std::size_t i = first; i < stack_.size(); ++i) {
    const Visit visit = stack_[i];
    if (visit.may_be_candidate && !has_stronger_above(visit.node, first))
      taken_.push_back(visit.node);
  }
  unwind_stack(first);
  lowest_removed_rank_ = kNoNode;
  for (const Node node : taken_) take_candidate(node);
  if (lowest_removed_rank_ != kNoNode) retreat_below(lowest_removed_rank_);
}

bool Selector::has_stronger_above(Node node, std::size_t first) const {
  if (first + 1 == stack_.size() || !graph_.has_longer_bodies(node)) return false;
  const RuleGraph::Above above(graph_, node);
  const std::size_t end = divide_up(graph_.stronger_end(node), kWordBits);
  Word found = 0;
  for (std::size_t word = first_live_word_; (word = above.find(stacked_, word, end, found)) < end;
       ++word) {
    for (; found != 0; found &= found - 1) {
      const auto other = static_cast<Node>(word * kWordBits + lowest_bit(found));
      if (ranks_[other] > first && is_stronger(graph_[other].counts, graph_[node].counts) &&
          above.contains(other)) {
        return true;
      }
    }
  }
  return false;
}

void Selector::take_candidate(Node node) {
  runtime_.check();
  candidates_.push_back({graph_[node], !blocked_.contains(node)});
  if (!blocked_.contains(node)) {
    const std::size_t size = below_.size();
    graph_.append_subnodes(node, below_);
    for (; below_.size() > size; below_.pop_back()) blocked_.insert(below_.back());
  }

  live_.erase(node);
  if (!graph_.has_longer_bodies(node)) return;
  const RuleGraph::Above above(graph_, node);
  const std::size_t end = live_.n_words();
  Word found = 0;
  for (std::size_t word = first_live_word_; (word = above.find(live_, word, end, found)) < end;
       ++word) {
    const Word doubtful = above.is_decisive() ? found & stacked_.words()[word] : found;
    for (Word rest = doubtful; rest != 0; rest &= rest - 1) {
      const auto other = static_cast<Node>(word * kWordBits + lowest_bit(rest));
      if (!above.contains(other)) {
        found &= ~(Word{1} << lowest_bit(rest));
      } else if (ranks_[other] != 0) {
        lowest_removed_rank_ = std::min(lowest_removed_rank_, ranks_[other]);
      }
    }
    live_.words()[word] &= ~found;
  }
}

void Selector::unwind_stack(std::size_t size) {
  for (; stack_.size() > size; stack_.pop_back()) {
    ranks_[stack_.back().node] = 0;
    stacked_.erase(stack_.back().node);
  }
}

// What the search learnt after it stacked a node that is now removed may no longer hold. It starts
// again from the last frame that is older.
void Selector::retreat_below(Node rank) {
  while (!frames_.empty() && ranks_[frames_.back().node] >= rank) {
    below_.resize(frames_.back().below_begin);
    frames_.pop_back();
  }
  if (frames_.empty()) {
    unwind_stack(0);
    return;
  }
  Frame& frame = frames_.back();
  frame.low = ranks_[frame.node];
  frame.next_below = frame.below_begin;
  frame.next_above = 0;
  unwind_stack(frame.low);
}

}  // namespace druid
