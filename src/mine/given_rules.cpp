#include "mine/given_rules.h"

#include <array>

#include "core/leave_one_out.h"

namespace druid {

class alignas(64) GivenCounts::BlockCounter {
 public:
  std::vector<Tally> tallies;

  void count(const ItemRows& items, const GivenRule& rule, bool leave_out, Tally* out) {
    conditions_.assign(items.all(), rule.body.size(), [&](std::size_t i) -> const RowSet& {
      return items.entry(rule.body[i]).marked;
    });
    add(items, conditions_.with_all(), rule, out[0]);
    if (!leave_out) return;
    conditions_.for_each_without(
        [&](std::size_t i, const RowSet& rows) { add(items, rows, rule, out[i + 1]); });
  }

 private:
  static void add(const ItemRows& items, const RowSet& rows, const GivenRule& rule, Tally& tally) {
    const std::array<Item, 2> wanted{rule.head, rule.unknown};
    std::array<Counts, 2> counted{};
    items.count(rows, wanted.data(), rule.unknown == kNoItem ? 1 : 2, counted.data());
    tally.rows += items.count(rows);
    tally.hits += counted[0];
    tally.unknown += counted[1];
  }

  LeaveOneOut conditions_;
};

GivenCounts::GivenCounts(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                         bool leave_out, Runtime& runtime) {
  for (const GivenRule& rule : rules) {
    starts_.push_back(starts_.back() + 1 + (leave_out ? rule.body.size() : 0));
  }
  tallies_.resize(starts_.back());
  std::vector<BlockCounter> counters(runtime.threads());
  for_each_block(compiled, 6 * tallies_.size(), runtime,
                 [&](const MatchedBlock& block, unsigned worker) {
                   BlockCounter& counter = counters[worker];
                   counter.tallies.resize(tallies_.size());
                   for (std::size_t r = 0; r < rules.size(); ++r) {
                     counter.count(block.items, rules[r], leave_out, &counter.tallies[starts_[r]]);
                     if (r % kReadRows == 0) runtime.check();
                   }
                 });
  for (const BlockCounter& counter : counters) {
    for (std::size_t t = 0; t < counter.tallies.size(); ++t) {
      tallies_[t].rows += counter.tallies[t].rows;
      tallies_[t].unknown += counter.tallies[t].unknown;
      tallies_[t].hits += counter.tallies[t].hits;
    }
  }
}

std::vector<RuleEvidence> GivenCounts::weigh(const Corrections& corrections,
                                             Runtime& runtime) const {
  std::vector<RuleCounts> counts;
  counts.reserve(tallies_.size());
  for (const Tally& tally : tallies_) counts.push_back(tally.counts());
  std::vector<RuleEvidence> evidence(starts_.size() - 1);
  const double n_rules = as_double(evidence.size());
  runtime.begin_stage("Weighing evidence", evidence.size());
  runtime.for_each(evidence.size(), n_rules * 1000, [&](std::size_t r, unsigned /*worker*/) {
    const RuleCounts* own = &counts[starts_[r]];
    evidence[r] = weigh_rule(*own, support(r), own + 1, length(r), corrections[length(r)]);
    runtime.advance(1);
  });
  return evidence;
}

}  // namespace druid
