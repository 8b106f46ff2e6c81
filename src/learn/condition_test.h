// Tells a condition that pays for itself from one that fits noise.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "learn/information.h"

namespace druid::learn {

// Sets the rows that a condition keeps against those that it removes, by the likelihood ratio. As
// in the Bayesian information criterion, the bar rises with the log of the rows; it is a little
// higher here, since the condition is the best of many.
class ConditionTest {
 public:
  // Every condition passes unless `is_on`.
  ConditionTest(bool is_on, double cases) : bar_(is_on ? kPrice * std::log(cases) : 0) {}

  bool passes(Coverage kept, Coverage whole) const {
    if (bar_ <= 0) return true;
    const Coverage removed = whole - kept;
    const double excess = kept.hits * whole.cases - kept.cases * whole.hits;
    // Pearson's statistic and the bar, on one scale. Bounds by the former spare most logs.
    const double pearson = whole.cases * excess * excess;
    const double bar = bar_ * (kept.cases * removed.cases * whole.hits * whole.errors());
    if (2 * pearson <= bar) return false;
    // If every cell is within a share t of its expected count, Pearson's is within t of this one.
    const double t = kSlack + std::abs(excess) / (std::min(kept.cases, removed.cases) *
                                                  std::min(whole.hits, whole.errors()));
    if (std::abs(pearson - bar) > t * bar) return pearson > bar;
    return 2 * std::log(2.0) * (bits(whole) - bits(kept) - bits(removed)) >= bar_;
  }

  // Whether a condition that keeps all of `sure` and any of `maybe` could pass. The statistic is
  // convex in the hits and the errors, so it is highest at a corner of their range.
  bool could_pass(Coverage sure, Coverage maybe, Coverage whole) const {
    for (const double hits : {0.0, maybe.hits}) {
      for (const double errors : {0.0, maybe.errors()}) {
        if (passes({sure.cases + hits + errors, sure.hits + hits}, whole)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr double kPrice = 1.3;
  static constexpr double kSlack = 1e-6;

  static double bits(Coverage rows) {
    const std::array<double, 2> counts{rows.hits, rows.errors()};
    return n_log_n().label_bits(counts.data(), counts.size());
  }

  double bar_;
};

}  // namespace druid::learn
