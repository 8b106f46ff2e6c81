#include "mine/selection.h"

#include <algorithm>
#include <iterator>

namespace druid {

Selector::Selector(const Lattice& lattice, const BodyIndex& index, const Preference& preference,
                   Runtime& runtime, SelectorTuning tuning)
    : graph_(lattice, index),
      preference_(preference),
      runtime_(runtime),
      tuning_(tuning),
      arcs_(graph_, live_, preference_, tuning.cache_entries, runtime) {}

void Selector::take_candidates() {
  start_graph();
  while (live_.size > 0) {
    // Look-ups take time for the removed nodes too.
    constexpr Node kLeastClosedUp = 4096;
    if (followed_.empty() && graph_.size() >= kLeastClosedUp && live_.size < graph_.size() / 3) {
      close_up_graph();
    }
    std::size_t word = live_.first / kWordBits;
    while (live_.set.words()[word] == 0) ++word;
    live_.first = static_cast<Node>(word * kWordBits + lowest_bit(live_.set.words()[word]));
    if (followed_.empty()) {
      search_from(live_.first);
    } else {
      advance(*followed_.back());
    }
  }
  followed_.clear();
}

void Selector::start_graph() {
  for (RowSet* set : {&live_.set, &blocked_, &stacked_}) set->reset(graph_.set_size());
  live_.set.insert_run(0, graph_.size());
  live_.first = 0;
  live_.size = graph_.size();
  ranks_.resize(std::max<std::size_t>(ranks_.size(), graph_.size()));
  arcs_.reset();
  peaks_.clear();
}

void Selector::close_up_graph() {
  std::vector<Rule> rules;
  std::vector<BodyId> blocked;
  rules.reserve(live_.size);
  live_.set.for_each([&](std::size_t node) {
    rules.push_back(graph_[static_cast<Node>(node)]);
    if (blocked_.contains(node)) blocked.push_back(rules.back().body);
  });
  graph_.assign(rules.size(), reader_of(rules));
  start_graph();
  for (const BodyId body : blocked) blocked_.insert(graph_.node_of(body));
}

void Selector::search_from(Node start) {
  if (arcs_.is_full()) arcs_.reset();
  const std::size_t work_limit =
      work_ + static_cast<std::size_t>(tuning_.work_before_following * as_double(live_.size));
  push(start);
  while (!path_.empty()) {
    const Node next = next_unvisited();
    if (work_ >= work_limit && stack_.size() - path_[root_].rank >= tuning_.least_followed) {
      follow_open_component();
    } else if (next != kNoNode) {
      push(next);
    } else {
      const Frame done = path_.back();
      path_.pop_back();
      if (root_ != path_.size()) continue;
      root_ = done.outer_root;
      resolve_source(done.rank);
    }
  }
}

void Selector::push(Node node) {
  arcs_.open(node);
  stack(node);
  path_.push_back({node, ranks_[node], 0, root_});
  root_ = static_cast<std::uint32_t>(path_.size() - 1);
  note_work(arcs_.n_neighbours(node) + 1);
}

void Selector::note_work(std::size_t work) {
  constexpr std::size_t kWorkBetweenChecks = 1U << 12U;
  work_ += work;
  if (work_ - work_at_check_ < kWorkBetweenChecks) return;
  work_at_check_ = work_;
  runtime_.check();
}

// The next node with an arc to the last on the path that is not on the stack. The frame stays at
// that node until it has joined the stack or been removed. Arcs from the stack merge components.
Node Selector::next_unvisited() {
  Frame& frame = path_.back();
  for (;;) {
    const Node other = arcs_.next_arc(frame.node, frame.next,
                                      [ranks = ranks_.data(), root = path_[root_].rank](Node node) {
                                        return ranks[node] < root;
                                      });
    if (other == kNoNode || ranks_[other] == 0) return other;
    while (path_[root_].rank > ranks_[other]) root_ = path_[root_].outer_root;
  }
}

// Ends the search. The root is a short rule, since those have many arcs and are removed late.
void Selector::follow_open_component() {
  const Node root = graph_.shortest({stack_.begin() + path_[root_].rank - 1, stack_.end()});
  path_.clear();
  unwind_stack(0);
  if (peaks_.empty()) peaks_ = find_peaks(graph_, live_, runtime_);
  followed_.push_back(
      std::make_unique<LargeComponent>(graph_, live_, preference_, runtime_, root, peaks_));
}

void Selector::advance(LargeComponent& component) {
  if (component.is_gone()) {
    followed_.pop_back();
  } else if (const Node upstream = component.next_upstream(); upstream != kNoNode) {
    search_from(upstream);
  } else {
    for (const Node node : component.candidates()) take_candidate(node);
  }
}

// The source is the stack from `first_rank` on. Any subnode that is as strong as a node has an arc
// to it, and so lies in the same source.
void Selector::resolve_source(Node first_rank) {
  const bool is_alone = first_rank == stack_.size();
  taken_.clear();
  std::copy_if(
      stack_.begin() + first_rank - 1, stack_.end(), std::back_inserter(taken_), [&](Node node) {
        return is_alone || (arcs_.beats_subnodes(node) && !has_stronger_above(node, first_rank));
      });
  unwind_stack(first_rank - 1);
  lowest_removed_rank_ = kNoNode;
  for (const Node node : taken_) take_candidate(node);
  if (lowest_removed_rank_ != kNoNode) retreat_before(lowest_removed_rank_);
}

bool Selector::has_stronger_above(Node node, Node first_rank) {
  return graph_.find_above(node, stacked_, live_.first, graph_.stronger_end(node), scratch_,
                           [&](Node other) {
                             return ranks_[other] >= first_rank &&
                                    is_stronger(graph_[other].counts, graph_[node].counts);
                           });
}

void Selector::take_candidate(Node node) {
  note_work(1 + graph_.size() / RuleGraph::kVectorNodes);
  candidates_.push_back({graph_[node], !blocked_.contains(node)});
  if (!blocked_.contains(node)) {
    graph_.find_below(node, live_.set, scratch_, [&](Node below) {
      blocked_.insert(below);
      return false;
    });
  }

  live_.set.erase(node);
  --live_.size;
  graph_.find_words_above(
      node, live_.set, live_.first, graph_.size(), scratch_, [&](std::size_t word, Word nodes) {
        live_.set.words()[word] &= ~nodes;
        live_.size -= bit_count(nodes);
        const Word special = graph_.needs_confirming(node) ? nodes : nodes & stacked_.words()[word];
        for_each_node(word, special, [&](Node other) {
          if (!graph_.is_above(other, node)) {
            live_.set.insert(other);
            ++live_.size;
          } else if (ranks_[other] != 0) {
            lowest_removed_rank_ = std::min(lowest_removed_rank_, ranks_[other]);
          }
        });
        return false;
      });
}

void Selector::stack(Node node) {
  stack_.push_back(node);
  stacked_.insert(node);
  ranks_[node] = static_cast<Node>(stack_.size());
}

void Selector::unwind_stack(std::size_t size) {
  for (; stack_.size() > size; stack_.pop_back()) {
    ranks_[stack_.back()] = 0;
    stacked_.erase(stack_.back());
  }
}

// What the search learnt after it stacked a node that is now removed may no longer hold. It goes
// back to just before it stacked the last node on the path that is no newer.
void Selector::retreat_before(Node rank) {
  while (path_.back().rank > rank) path_.pop_back();
  const Frame undone = path_.back();
  path_.pop_back();
  root_ = undone.outer_root;
  unwind_stack(undone.rank - 1);
}

}  // namespace druid
