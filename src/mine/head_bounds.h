#pragma once

#include <algorithm>

#include "core/double_pair.h"
#include "mine/settings.h"

namespace druid {

// Rules out a head for a whole branch of the lattice, from the counts of the branch's parent: no
// body in the branch has more hits, more misses or more missing cells than the parent.
class HeadBounds {
 public:
  explicit HeadBounds(const Thresholds& thresholds)
      : min_confidence_(std::max(thresholds.min_confidence.value() - kSlack, kBelowOneHit)),
        max_ratio_(1 - thresholds.min_power.value()) {}

  void set_column(Counts parent_support, Counts parent_missing, Counts least_support) {
    const DoublePair missing = as_doubles(parent_missing);
    per_case_ = 1 / greater_of_each(as_doubles(least_support) - missing, DoublePair{1, 1});
    cases_ = as_doubles(parent_support) - missing;
  }

  bool admits(Counts parent_hits) const {
    const DoublePair hits = as_doubles(parent_hits);
    const DoublePair most = lesser_of_each(hits * per_case_, DoublePair{1, 1});
    const DoublePair least = 1 - kSlack - (cases_ - hits) * per_case_;
    const DoublePair margin =
        lesser_of_each(most - min_confidence_, most * max_ratio_ - DoublePair{least[1], least[0]});
    return std::max(margin[0], margin[1]) >= 0;
  }

 private:
  // Keeps rounding from ever ruling out a head that the exact test would keep.
  static constexpr double kSlack = 1e-9;
  static constexpr double kBelowOneHit = 1e-12;

  double min_confidence_;
  double max_ratio_;
  DoublePair per_case_{};
  DoublePair cases_{};
};

}  // namespace druid
