#include "mine/incoming_arcs.h"

#include <algorithm>

namespace druid {
namespace {

// A cache must never be why a search is refused. Each thread may have one.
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
      runtime_(runtime) {}

IncomingArcs::~IncomingArcs() { runtime_.refund(bytes_); }

void IncomingArcs::reset() {
  opened_.reset(graph_.size());
  if (neighbours_.size() < graph_.size()) neighbours_ = UnfilledArray<Neighbours>(graph_.size());
  n_blocks_used_ = 0;
  n_entries_ = 0;
}

void IncomingArcs::look_up(Node node) {
  found_.clear();
  graph_.append_subnodes(node, scratch_, found_);
  const std::size_t n_below = found_.size();
  graph_.find_above(node, live_.set, live_.first, graph_.stronger_end(node), scratch_,
                    [&](Node other) {
                      found_.push_back(other);
                      return false;
                    });

  using Verdict = Preference::Verdict;
  const RuleCounts counts = graph_[node].counts;
  std::uint32_t n_kept = 0;
  const auto keep = [&](Node other, bool may_have_arc, bool surely_has_arc) {
    found_[n_kept] = other | static_cast<Node>(surely_has_arc) * kConfirmed;
    n_kept += static_cast<std::uint32_t>(may_have_arc);
  };
  std::size_t n_weaker = 0;
  for (std::size_t i = 0; i < n_below; ++i) {
    const RuleCounts shorter = graph_[found_[i]].counts;
    const Verdict verdict = preference_.bound(counts, shorter);
    n_weaker += static_cast<std::size_t>(is_stronger(counts, shorter));
    keep(found_[i], verdict != Verdict::kYes, verdict == Verdict::kNo);
  }
  for (std::size_t i = n_below; i < found_.size(); ++i) {
    const Verdict verdict = preference_.bound(graph_[found_[i]].counts, counts);
    keep(found_[i], verdict != Verdict::kNo, verdict == Verdict::kYes);
  }
  found_.resize(n_kept);

  neighbours_[node] = {store(), n_kept, n_weaker == n_below};
  opened_.insert(node);
}

Node* IncomingArcs::store() {
  const auto has_room = [&](const std::vector<Node>& block) {
    return block.capacity() - block.size() >= found_.size();
  };
  while (n_blocks_used_ == 0 || !has_room(blocks_[n_blocks_used_ - 1])) {
    if (n_blocks_used_ == blocks_.size()) {
      constexpr std::size_t kBlockEntries = 1U << 14U;
      const std::size_t size = std::max(kBlockEntries, 4 * found_.size());
      runtime_.charge(as_double(size * sizeof(Node)));
      bytes_ += as_double(size * sizeof(Node));
      blocks_.emplace_back().reserve(size);
    }
    blocks_[n_blocks_used_++].clear();
  }
  std::vector<Node>& block = blocks_[n_blocks_used_ - 1];
  block.insert(block.end(), found_.begin(), found_.end());
  n_entries_ += found_.size();
  return block.data() + block.size() - found_.size();
}

}  // namespace druid
