#include "mine/selection.h"

#include <algorithm>

namespace druid {
namespace {

// Set on a neighbour once its arc is known to exist.
constexpr Node kConfirmed = kMostBodies + 1;

template <typename Visit>
void for_each_node(std::size_t word, Word nodes, Visit visit) {
  for (; nodes != 0; nodes &= nodes - 1)
    visit(static_cast<Node>(word * kWordBits + lowest_bit(nodes)));
}

}  // namespace

Selector::Selector(const Lattice& lattice, const BodyIndex& index, Preference preference,
                   Runtime& runtime, std::size_t cache_entries)
    : graph_(lattice, index),
      preference_(preference),
      runtime_(runtime),
      cache_entries_(cache_entries) {}

const std::vector<Selector::Candidate>& Selector::select(const std::vector<Rule>& rules) {
  graph_.assign(rules);
  for (RowSet* set : {&live_, &blocked_, &cached_, &beats_subnodes_, &stacked_})
    set->reset(graph_.size());
  live_.insert_run(0, graph_.size());
  ranks_.resize(std::max(ranks_.size(), rules.size()));
  neighbours_of_.resize(ranks_.size());
  neighbours_.clear();
  candidates_.clear();
  for (std::size_t word = 0; word < live_.n_words(); ++word) {
    while (const Word live = live_.words()[word]) {
      first_live_ = static_cast<Node>(word * kWordBits + lowest_bit(live));
      search_from(first_live_);
    }
  }
  return candidates_;
}

void Selector::search_from(Node start) {
  if (neighbours_.size() >= cache_entries_) {
    neighbours_.clear();
    cached_.reset(graph_.size());
  }
  push(start);
  while (!path_.empty()) {
    if (const Node next = next_unvisited(); next != kNoNode) {
      push(next);
      continue;
    }
    const Frame done = path_.back();
    pop();
    if (root_ == path_.size()) {
      root_ = done.outer_root;
      resolve_source(done.rank);
    }
  }
}

void Selector::push(Node node) {
  if (!cached_.contains(node)) list_neighbours(node);
  const Neighbours own = neighbours_of_[node];
  stack_.push_back(node);
  stacked_.insert(node);
  ranks_[node] = static_cast<Node>(stack_.size());
  path_.push_back({node, ranks_[node], own.begin, root_});
  root_ = static_cast<std::uint32_t>(path_.size() - 1);

  constexpr std::size_t kWorkBetweenChecks = 1U << 12U;
  work_ += own.end - own.begin + 1;
  if (work_ < kWorkBetweenChecks) return;
  work_ = 0;
  runtime_.check();
}

void Selector::pop() {
  const Node node = path_.back().node;
  path_.pop_back();
  if (!cached_.contains(node)) neighbours_.resize(neighbours_of_[node].begin);
}

// Once the cache is full, a node's neighbours last only while it is on the path.
void Selector::list_neighbours(Node node) {
  const std::size_t begin = neighbours_.size();
  if (begin < cache_entries_) cached_.insert(node);
  graph_.append_subnodes(node, neighbours_);
  const std::size_t above = neighbours_.size();
  graph_.for_each_above(node, live_, first_live_, graph_.stronger_end(node),
                        [&](std::size_t word, Word nodes) {
                          for_each_node(word, nodes, [&](Node other) { if (graph_.is_above(other, node)) neighbours_.push_back(other); });
                        });

  using Verdict = Preference::Verdict;
  const RuleCounts counts = graph_[node].counts;
  Node* neighbours = neighbours_.data();
  std::size_t end = begin;
  const auto keep = [&](Node other, bool may_have_arc, bool has_arc) {
    neighbours[end] = other | static_cast<Node>(has_arc) * kConfirmed;
    end += static_cast<std::size_t>(may_have_arc);
  };
  std::size_t n_weaker = 0;
  for (std::size_t i = begin; i < above; ++i) {
    const RuleCounts shorter = graph_[neighbours[i]].counts;
    const Verdict verdict = preference_.bound(counts, shorter);
    n_weaker += static_cast<std::size_t>(is_stronger(counts, shorter));
    keep(neighbours[i], verdict != Verdict::kYes, verdict == Verdict::kNo);
  }
  for (std::size_t i = above; i < neighbours_.size(); ++i) {
    const Verdict verdict = preference_.bound(graph_[neighbours[i]].counts, counts);
    keep(neighbours[i], verdict != Verdict::kNo, verdict == Verdict::kYes);
  }
  neighbours_.resize(end);
  if (n_weaker == above - begin) beats_subnodes_.insert(node);

  if (neighbours_.size() > cache_entries_) {
    runtime_.require(as_double(3 * neighbours_.size() * sizeof(Node)));
    if (neighbours_.size() > kMostBodies) throw MemoryLimit();
  }
  neighbours_of_[node] = {static_cast<std::uint32_t>(begin),
                          static_cast<std::uint32_t>(neighbours_.size())};
}

// The next node with an arc to the last on the path that is not on the stack. The frame stays at
// that node until it has joined the stack or been removed.
Node Selector::next_unvisited() {
  Frame& frame = path_.back();
  Node* neighbours = neighbours_.data();
  const Node* ranks = ranks_.data();
  std::uint32_t end = neighbours_of_[frame.node].end;
  Node root_rank = path_[root_].rank;
  for (std::uint32_t i = frame.next; i < end;) {
    const Node other = neighbours[i] & ~kConfirmed;
    const Node rank = ranks[other];
    if (rank >= root_rank) {
      ++i;
      continue;
    }
    if (!live_.contains(other) || (neighbours[i] == other && !has_arc(other, frame.node))) {
      neighbours[i] = neighbours[--end];
      neighbours_of_[frame.node].end = end;
      continue;
    }
    neighbours[i] |= kConfirmed;
    if (rank == 0) {
      frame.next = i;
      return other;
    }
    while (path_[root_].rank > rank) root_ = path_[root_].outer_root;
    root_rank = path_[root_].rank;
  }
  return kNoNode;
}

// `from` is one of the neighbours of `to`. Bodies are numbered by length.
bool Selector::has_arc(Node from, Node to) const {
  const Rule& source = graph_[from];
  const Rule& target = graph_[to];
  return source.body < target.body ? !preference_.prefers_longer(target.counts, source.counts)
                                   : preference_.prefers_longer(source.counts, target.counts);
}

// The source is the stack from `first_rank` on. Any subnode that is as strong as a node has an arc
// to it, and so lies in the same source.
void Selector::resolve_source(Node first_rank) {
  taken_.clear();
  for (std::size_t i = first_rank - 1; i < stack_.size(); ++i) {
    const Node node = stack_[i];
    if (beats_subnodes_.contains(node) && !has_stronger_above(node, first_rank))
      taken_.push_back(node);
  }
  unwind_stack(first_rank - 1);
  lowest_removed_rank_ = kNoNode;
  for (const Node node : taken_) take_candidate(node);
  if (lowest_removed_rank_ != kNoNode) retreat_before(lowest_removed_rank_);
}

bool Selector::has_stronger_above(Node node, Node first_rank) {
  if (first_rank == stack_.size()) return false;
  runtime_.check();
  bool found = false;
  graph_.for_each_above(
      node, stacked_, first_live_, graph_.stronger_end(node), [&](std::size_t word, Word nodes) {
        for_each_node(word, found ? 0 : nodes, [&](Node other) {
          found = found || (ranks_[other] >= first_rank &&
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
    graph_.append_subnodes(node, below_);
    for (const Node below : below_) blocked_.insert(below);
  }

  live_.erase(node);
  graph_.for_each_above(node, live_, first_live_, graph_.size(), [&](std::size_t word, Word nodes) {
    live_.words()[word] &= ~nodes;
    const Word special = graph_.needs_confirming(node) ? nodes : nodes & stacked_.words()[word];
    for_each_node(word, special, [&](Node other) {
      if (!graph_.is_above(other, node)) {
        live_.insert(other);
      } else if (ranks_[other] != 0) {
        lowest_removed_rank_ = std::min(lowest_removed_rank_, ranks_[other]);
      }
    });
  });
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
  while (path_.back().rank > rank) pop();
  const Frame undone = path_.back();
  pop();
  root_ = undone.outer_root;
  unwind_stack(undone.rank - 1);
}

}  // namespace druid
