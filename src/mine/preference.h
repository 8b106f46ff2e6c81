#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "core/counts.h"
#include "core/exact_tests.h"
#include "mine/rule_store.h"
#include "mine/settings.h"

namespace druid {

// The cases of the shorter rule that the longer one lacks.
inline Sample other_cases(Sample longer, Sample shorter) {
  return {shorter.hits - longer.hits, shorter.cases - longer.cases};
}

// Decides the arc between two rules with the same head, where one body contains the other.
class Preference {
 public:
  enum class Verdict : unsigned { kNo, kUnsure, kYes };

  Preference(PreferTest test, double alpha);

  // Whether the arc points from the longer rule to the shorter.
  bool prefers_longer(RuleCounts longer, RuleCounts shorter) const {
    return is_stronger(longer, shorter) && differs(longer, shorter);
  }
  // Of two rules, one inside the other. Bodies are numbered by length.
  bool has_arc(const Rule& from, const Rule& to) const {
    return from.body < to.body ? !prefers_longer(to.counts, from.counts)
                               : prefers_longer(from.counts, to.counts);
  }
  // Whether the confidences differ significantly in either population.
  bool differs(RuleCounts longer, RuleCounts shorter) const;
  // The test's p-value, for one population's counts.
  double p_value(Sample longer, Sample shorter, double precision = kFullPrecision) const;

  // What proven bounds alone say of prefers_longer(). It is cheap, and does not branch.
  Verdict bound(RuleCounts longer, RuleCounts shorter) const {
    const Verdicts each = bound_each(longer, shorter);
    return static_cast<Verdict>(std::max<std::int64_t>(each[0], each[1]) *
                                static_cast<std::int64_t>(is_stronger(longer, shorter)));
  }

 private:
  // A number for each population, in one register. A comparison of two gives -1 where it holds.
  using Pair = double __attribute__((vector_size(16)));
  using Verdicts = decltype(Pair{} < Pair{});

  // The coefficients of the bounds, in terms of the gap between the observed and expected hits and
  // of their variance. The constructor has the proofs.
  struct Bounds {
    // Significant if gap > far and (gap - near)(gap - far) > bernstein variance,
    double near = 0;
    double far = 0;
    double bernstein = 0;
    // or if chebyshev gap^2 > variance.
    double chebyshev = 0;
    // Not significant if gap <= least_gap,
    double least_gap = 0;
    // or if gap <= 1 and variance > spread,
    double spread = std::numeric_limits<double>::infinity();
    // or if the rarer outcome is expected e >= gap times, and e < surprise Pr(the other outcome),
    double surprise = 0;
    // or if (gap + 1/2)^2 < height variance,
    double height = 0;
    // or if gap + 1 < variance and (gap + 1)(gap + 1 + deviance / 2) < deviance variance.
    double deviance = 0;
  };

  // Everything is scaled by the shorter rule's cases, which spares a division.
  Verdicts bound_each(RuleCounts longer, RuleCounts shorter) const {
    const auto both = [](auto get) { return Pair{as_double(get(0)), as_double(get(1))}; };
    const Pair gap = both([&](unsigned p) {
      const auto excess = static_cast<std::int64_t>(longer.hits[p] * shorter.cases[p] -
                                                    longer.cases[p] * shorter.hits[p]);
      return std::abs(excess);
    });
    const Pair one = both([&](unsigned p) { return shorter.cases[p]; });
    const Pair hits = both([&](unsigned p) { return shorter.hits[p]; });
    const Pair rare = hits < one - hits ? hits : one - hits;
    const Pair common = one - rare;
    const Pair expected = both([&](unsigned p) { return longer.cases[p]; }) * rare;
    const Pair variance = expected * common;

    const Bounds& by = bounds_;
    const Pair past_far = gap - by.far * one;
    const Verdicts is_yes =
        ((past_far > 0) & ((gap - by.near * one) * past_far > by.bernstein * variance)) |
        (by.chebyshev * gap * gap > variance);
    const Pair half_on = gap + 0.5 * one;
    const Pair one_on = gap + one;
    const Verdicts is_no = (gap <= by.least_gap * one) |
                           ((gap <= one) & (variance > by.spread * one * one)) |
                           ((gap <= expected) & (expected < by.surprise * common)) |
                           (half_on * half_on < by.height * variance) |
                           ((one_on * one < variance) &
                            (one_on * (one_on + by.deviance / 2 * one) < by.deviance * variance));
    return 1 + is_no - is_yes;
  }
  double central_mass(Sample longer, Sample shorter) const;
  bool is_significant(RuleCounts longer, RuleCounts shorter, unsigned population) const;

  PreferTest test_;
  double alpha_;
  Bounds bounds_;
};

}  // namespace druid
