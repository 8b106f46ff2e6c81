#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/matching.h"
#include "mine/evidence.h"

namespace druid {

// A rule that was given, not found. Its body has one item for each column.
struct GivenRule {
  const Conjunction* body = nullptr;  // Shared, since millions of rules have few bodies.
  Item head = kNoItem;
  Item unknown = kNoItem;  // The rows that are not cases, or kNoItem.
};

// What weighing given rules needs from the data. Their items are those of `compiled`.
class GivenCounts {
 public:
  // Unless `leave_out` is set, every rule is taken to have length 0, and has only its own counts.
  GivenCounts(const CompiledRules& compiled, const std::vector<GivenRule>& rules, bool leave_out,
              Runtime& runtime);

  std::size_t length(std::size_t rule) const { return starts_[rule + 1] - starts_[rule] - 1; }
  RuleCounts counts(std::size_t rule) const { return tallies_[starts_[rule]].counts(); }
  Counts support(std::size_t rule) const { return tallies_[starts_[rule]].rows; }
  RuleCounts counts_without(std::size_t rule, std::size_t condition) const {
    return tallies_[starts_[rule] + 1 + condition].counts();
  }
  RuleEvidence weigh(std::size_t rule, const Corrections& corrections,
                     std::optional<double> known_log_p = {}) const;
  std::vector<RuleEvidence> weigh(const Corrections& corrections, Runtime& runtime) const;

 private:
  struct Tally {
    Counts rows;
    Counts unknown;
    Counts hits;

    RuleCounts counts() const { return {rows - unknown, hits}; }
    void operator+=(const Tally& other) {
      rows += other.rows;
      unknown += other.unknown;
      hits += other.hits;
    }
  };
  class BlockCounter;

  // For each rule, its own tally and then one without each condition.
  std::vector<std::size_t> starts_{0};
  std::vector<Tally> tallies_;
};

}  // namespace druid
