#include "mine/selection.h"

#include <algorithm>

#include "mine/visit_nodes.h"

namespace druid {

Selector::Selector(const Lattice& lattice, const BodyIndex& index, const Preference& preference,
                   Runtime& runtime, SelectorTuning tuning)
    : graph_(lattice, index),
      preference_(preference),
      runtime_(runtime),
      tuning_(tuning),
      arcs_(graph_, live_, preference_, tuning.cache_entries, runtime),
      sweep_(graph_, arcs_, runtime) {}

const std::vector<Selector::Candidate>& Selector::select(const std::vector<Rule>& rules,
                                                         bool use_threads) {
  use_threads_ = use_threads;
  graph_.assign(rules);
  for (RowSet* set : {&live_.set, &blocked_, &stacked_}) set->reset(graph_.size());
  live_.set.insert_run(0, graph_.size());
  ranks_.resize(std::max(ranks_.size(), rules.size()));
  arcs_.reset(use_threads ? runtime_.threads() : 1);
  candidates_.clear();
  for (std::size_t word = 0; word < live_.set.n_words(); ++word) {
    while (const Word live = live_.set.words()[word]) {
      live_.first = static_cast<Node>(word * kWordBits + lowest_bit(live));
      while (!urgent_.empty() && !live_.set.contains(urgent_.back())) urgent_.pop_back();
      search_from(urgent_.empty() ? live_.first : urgent_.back());
    }
  }
  urgent_.clear();
  return candidates_;
}

void Selector::search_from(Node start) {
  if (arcs_.is_full()) arcs_.reset(use_threads_ ? runtime_.threads() : 1);
  const Node least_swept = use_threads_ ? tuning_.least_swept : tuning_.least_swept_alone;
  push(start);
  while (!path_.empty()) {
    const Node next = next_unvisited();
    if (stack_.size() - path_[root_].rank >= least_swept) {
      sweep_open_component();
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
  arcs_.open(node, 0, true);
  stack(node);
  path_.push_back({node, ranks_[node], 0, root_});
  root_ = static_cast<std::uint32_t>(path_.size() - 1);

  constexpr std::size_t kWorkBetweenChecks = 1U << 12U;
  work_ += arcs_.n_neighbours(node) + 1;
  if (work_ < kWorkBetweenChecks) return;
  work_ = 0;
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

// Ends the search. If the component is no source, the nodes that reach it must all go first.
void Selector::sweep_open_component() {
  std::vector<Node> nodes(stack_.begin() + path_[root_].rank - 1, stack_.end());
  path_.clear();
  unwind_stack(0);
  if (sweep_.complete(nodes, use_threads_)) {
    for (const Node node : nodes) stack(node);
    resolve_source(1);
  } else {
    urgent_.insert(urgent_.end(), nodes.rbegin(), nodes.rend());
  }
}

// The source is the stack from `first_rank` on. Any subnode that is as strong as a node has an arc
// to it, and so lies in the same source.
void Selector::resolve_source(Node first_rank) {
  taken_.clear();
  for (std::size_t i = first_rank - 1; i < stack_.size(); ++i) {
    if (arcs_.beats_subnodes(stack_[i])) taken_.push_back(stack_[i]);
  }
  if (first_rank < stack_.size()) {
    visit_nodes(taken_, taken_, use_threads_, runtime_,
                [&](Node node, unsigned worker, std::vector<Node>& candidates) {
                  if (!has_stronger_above(node, first_rank, worker)) candidates.push_back(node);
                });
  }
  unwind_stack(first_rank - 1);
  lowest_removed_rank_ = kNoNode;
  for (const Node node : taken_) take_candidate(node);
  if (lowest_removed_rank_ != kNoNode) retreat_before(lowest_removed_rank_);
}

bool Selector::has_stronger_above(Node node, Node first_rank, unsigned worker) {
  // An arc from above settles it, and is quicker to find.
  arcs_.open(node, worker, false);
  std::uint32_t at = 0;
  const BodyId body = graph_[node].body;
  if (arcs_.next_arc(node, at, [&](Node other) { return graph_[other].body > body; }) != kNoNode) {
    return true;
  }
  bool found = false;
  graph_.for_each_above(node, stacked_, live_.first, graph_.stronger_end(node),
                        arcs_.scratch(worker), [&](std::size_t word, Word nodes) {
                          for_each_node(word, found ? 0 : nodes, [&](Node other) {
                            found =
                                found || (ranks_[other] >= first_rank &&
                                          is_stronger(graph_[other].counts, graph_[node].counts) &&
                                          graph_.is_above(other, node));
                          });
                        });
  return found;
}

void Selector::take_candidate(Node node) {
  runtime_.check();
  candidates_.push_back({graph_[node], !blocked_.contains(node)});
  if (!blocked_.contains(node)) {
    below_.clear();
    graph_.append_subnodes(node, arcs_.scratch(0), below_);
    for (const Node below : below_) blocked_.insert(below);
  }

  live_.set.erase(node);
  graph_.for_each_above(
      node, live_.set, live_.first, graph_.size(), arcs_.scratch(0),
      [&](std::size_t word, Word nodes) {
        live_.set.words()[word] &= ~nodes;
        const Word special = graph_.needs_confirming(node) ? nodes : nodes & stacked_.words()[word];
        for_each_node(word, special, [&](Node other) {
          if (!graph_.is_above(other, node)) {
            live_.set.insert(other);
          } else if (ranks_[other] != 0) {
            lowest_removed_rank_ = std::min(lowest_removed_rank_, ranks_[other]);
          }
        });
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
