#pragma once

#include <algorithm>
#include <array>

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
    for (unsigned p = 0; p < 2; ++p) {
      const double missing = as_double(parent_missing[p]);
      per_case_[p] = 1 / std::max(as_double(least_support[p]) - missing, 1.0);
      cases_[p] = as_double(parent_support[p]) - missing;
    }
  }

  bool admits(Counts parent_hits) const {
    std::array<double, 2> most{};
    std::array<double, 2> least{};
    for (unsigned p = 0; p < 2; ++p) {
      const double hits = as_double(parent_hits[p]);
      most[p] = std::min(hits * per_case_[p], 1.0);
      least[p] = 1 - kSlack - (cases_[p] - hits) * per_case_[p];
    }
    const auto margin = [&](unsigned p) {
      return std::min(most[p] - min_confidence_, most[p] * max_ratio_ - least[1 - p]);
    };
    return std::max(margin(0), margin(1)) >= 0;
  }

 private:
  // Keeps rounding from ever ruling out a head that the exact test would keep.
  static constexpr double kSlack = 1e-9;
  static constexpr double kBelowOneHit = 1e-12;

  double min_confidence_;
  double max_ratio_;
  std::array<double, 2> per_case_{};
  std::array<double, 2> cases_{};
};

}  // namespace druid
