#include "mine/given_rules.h"

#include <array>
#include <utility>

#include "core/leave_one_out.h"

namespace druid {

class alignas(64) GivenCounts::BlockCounter {
 public:
  std::vector<Tally> tallies;

  void turn_to(const ItemRows& items, std::size_t n_items) {
    items_ = &items;
    n_rows_ = items.count(items.all());
    totals_.resize(n_items);
    for (Item item = 0; item < n_items; ++item) totals_[item] = items.count(rows_of(item));
  }

  void count(const GivenRule& rule, bool leave_out, Tally* out) {
    // Wide tables have millions of rules this short, and the totals give most of their counts.
    if (rule.body->size() <= 1) {
      const Tally overall{n_rows_, total(rule.unknown), total(rule.head)};
      out[0] += rule.body->empty() ? overall
                                   : tally(rows_of((*rule.body)[0]), total((*rule.body)[0]), rule);
      if (leave_out && !rule.body->empty()) out[1] += overall;
      return;
    }
    conditions_.assign(items_->all(), rule.body->size(),
                       [&](std::size_t i) -> const RowSet& { return rows_of((*rule.body)[i]); });
    const auto add = [&](const RowSet& rows, Tally& sum) {
      sum += tally(rows, items_->count(rows), rule);
    };
    add(conditions_.with_all(), out[0]);
    if (!leave_out) return;
    conditions_.for_each_without([&](std::size_t i, const RowSet& rows) { add(rows, out[i + 1]); });
  }

 private:
  const RowSet& rows_of(Item item) const { return items_->entry(item).marked; }
  Counts total(Item item) const { return item == kNoItem ? Counts{} : totals_[item]; }

  Tally tally(const RowSet& rows, Counts n_rows, const GivenRule& rule) const {
    const std::array<Item, 2> wanted{rule.head, rule.unknown};
    std::array<Counts, 2> counted{};
    items_->count(rows, wanted.data(), total(rule.unknown).none() ? 1 : 2, counted.data());
    return {n_rows, counted[1], counted[0]};
  }

  const ItemRows* items_ = nullptr;
  Counts n_rows_;
  std::vector<Counts> totals_;  // Of each item.
  LeaveOneOut conditions_;
};

GivenCounts::GivenCounts(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                         bool leave_out, Runtime& runtime) {
  starts_.reserve(rules.size() + 1);
  for (const GivenRule& rule : rules) {
    starts_.push_back(starts_.back() + 1 + (leave_out ? rule.body->size() : 0));
  }
  const std::size_t n_tallies = starts_.back();
  std::vector<BlockCounter> counters(runtime.threads());
  for_each_block(compiled, 6 * n_tallies, runtime, [&](const MatchedBlock& block, unsigned worker) {
    BlockCounter& counter = counters[worker];
    counter.tallies.resize(n_tallies);
    counter.turn_to(block.items, compiled.conditions.size());
    for (std::size_t r = 0; r < rules.size(); ++r) {
      counter.count(rules[r], leave_out, &counter.tallies[starts_[r]]);
      if (r % kReadRows == 0) runtime.check();
    }
  });
  tallies_ = std::move(counters[0].tallies);
  tallies_.resize(n_tallies);
  for (std::size_t worker = 1; worker < counters.size(); ++worker) {
    const std::vector<Tally>& own = counters[worker].tallies;
    for (std::size_t t = 0; t < own.size(); ++t) tallies_[t] += own[t];
  }
}

RuleEvidence GivenCounts::weigh(std::size_t rule, const Corrections& corrections,
                                std::optional<double> known_log_p) const {
  std::vector<RuleCounts> without(length(rule));
  for (std::size_t i = 0; i < without.size(); ++i) without[i] = counts_without(rule, i);
  return weigh_rule(counts(rule), support(rule), without.data(), without.size(),
                    corrections[without.size()], known_log_p);
}

std::vector<RuleEvidence> GivenCounts::weigh(const Corrections& corrections,
                                             Runtime& runtime) const {
  std::vector<RuleEvidence> evidence(starts_.size() - 1);
  runtime.begin_stage("Weighing evidence", evidence.size());
  runtime.for_each(evidence.size(), as_double(evidence.size()) * 1000,
                   [&](std::size_t r, unsigned /*worker*/) {
                     evidence[r] = weigh(r, corrections);
                     runtime.advance(1);
                   });
  return evidence;
}

}  // namespace druid
