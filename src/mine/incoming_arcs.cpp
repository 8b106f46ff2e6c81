#include "mine/incoming_arcs.h"

#include <algorithm>

namespace druid {
namespace {

// A cache must never be why a search is refused. Each thread may have one, up to twice full.
std::size_t fitting_entries(std::size_t wanted, const Runtime& runtime) {
  const double room = runtime.bytes_left() / as_double(4 * sizeof(Node) * runtime.threads());
  return static_cast<std::size_t>(std::clamp(room, 0.0, as_double(wanted)));
}

}  // namespace

IncomingArcs::IncomingArcs(const RuleGraph& graph, const LiveNodes& live,
                           const Preference& preference, std::size_t cache_entries,
                           Runtime& runtime)
    : graph_(graph),
      live_(live),
      preference_(preference),
      cache_entries_(fitting_entries(cache_entries, runtime)),
      runtime_(runtime),
      workers_(runtime.threads()) {}

IncomingArcs::~IncomingArcs() {
  for (const Worker& worker : workers_) runtime_.refund(worker.bytes);
}

void IncomingArcs::reset(unsigned n_workers) {
  neighbours_.assign(graph_.size(), {});
  entries_per_worker_ = cache_entries_ / n_workers;
  for (Worker& worker : workers_) {
    worker.n_blocks_used = 0;
    worker.n_entries = 0;
  }
}

bool IncomingArcs::is_full() const { return workers_[0].n_entries > 2 * entries_per_worker_; }

void IncomingArcs::look_up(Node node, Worker& worker, bool must_last) {
  std::vector<Node>& found = worker.found;
  found.clear();
  graph_.append_subnodes(node, worker.scratch, found);
  const std::size_t n_below = found.size();
  graph_.for_each_above(node, live_.set, live_.first, graph_.stronger_end(node), worker.scratch,
                        [&](std::size_t word, Word nodes) {
                          for_each_node(word, nodes, [&](Node other) {
                            if (graph_.is_above(other, node)) found.push_back(other);
                          });
                        });

  using Verdict = Preference::Verdict;
  const RuleCounts counts = graph_[node].counts;
  std::uint32_t n_kept = 0;
  const auto keep = [&](Node other, bool may_have_arc, bool surely_has_arc) {
    found[n_kept] = other | static_cast<Node>(surely_has_arc) * kConfirmed;
    n_kept += static_cast<std::uint32_t>(may_have_arc);
  };
  std::size_t n_weaker = 0;
  for (std::size_t i = 0; i < n_below; ++i) {
    const RuleCounts shorter = graph_[found[i]].counts;
    const Verdict verdict = preference_.bound(counts, shorter);
    n_weaker += static_cast<std::size_t>(is_stronger(counts, shorter));
    keep(found[i], verdict != Verdict::kYes, verdict == Verdict::kNo);
  }
  for (std::size_t i = n_below; i < found.size(); ++i) {
    const Verdict verdict = preference_.bound(graph_[found[i]].counts, counts);
    keep(found[i], verdict != Verdict::kNo, verdict == Verdict::kYes);
  }
  found.resize(n_kept);

  const bool is_cached = must_last || worker.n_entries < entries_per_worker_;
  neighbours_[node] = {is_cached ? store(worker) : found.data(), n_kept, is_cached,
                       n_weaker == n_below};
}

Node* IncomingArcs::store(Worker& worker) {
  const std::vector<Node>& found = worker.found;
  const auto has_room = [&](const std::vector<Node>& block) {
    return block.capacity() - block.size() >= found.size();
  };
  while (worker.n_blocks_used == 0 || !has_room(worker.blocks[worker.n_blocks_used - 1])) {
    if (worker.n_blocks_used == worker.blocks.size()) {
      constexpr std::size_t kBlockEntries = 1U << 14U;
      const std::size_t size = std::max(kBlockEntries, 4 * found.size());
      runtime_.charge(as_double(size * sizeof(Node)));
      worker.bytes += as_double(size * sizeof(Node));
      worker.blocks.emplace_back().reserve(size);
    }
    worker.blocks[worker.n_blocks_used++].clear();
  }
  std::vector<Node>& block = worker.blocks[worker.n_blocks_used - 1];
  block.insert(block.end(), found.begin(), found.end());
  worker.n_entries += found.size();
  return block.data() + block.size() - found.size();
}

// `from` is a neighbour of `to`, and bodies are numbered by length.
bool IncomingArcs::has_arc(Node from, Node to) const {
  const Rule& source = graph_[from];
  const Rule& target = graph_[to];
  return source.body < target.body ? !preference_.prefers_longer(target.counts, source.counts)
                                   : preference_.prefers_longer(source.counts, target.counts);
}

}  // namespace druid
