#pragma once

#include "core/counts.h"
#include "core/exact_tests.h"
#include "mine/settings.h"

namespace druid {

// Decides the arc between two rules with the same head, where one body contains the other.
class Preference {
 public:
  Preference(PreferTest test, double alpha);

  // Whether the arc points from the longer rule to the shorter.
  bool prefers_longer(RuleCounts longer, RuleCounts shorter) const {
    return is_stronger(longer, shorter) && differs(longer, shorter);
  }
  // Whether the confidences differ significantly in either population.
  bool differs(RuleCounts longer, RuleCounts shorter) const;
  // The test's p-value, for one population's counts.
  double p_value(Sample longer, Sample shorter, double precision = kFullPrecision) const;

 private:
  enum class Verdict { kNo, kYes, kUnsure };

  Verdict bound(Sample longer, Sample shorter) const;
  bool is_significant(Sample longer, Sample shorter) const;

  PreferTest test_;
  double alpha_;
  double log_two_over_alpha_;
};

inline Sample sample_of(RuleCounts rule, unsigned population) {
  return {rule.hits[population], rule.cases[population]};
}

// The cases of the shorter rule that the longer one lacks.
inline Sample other_cases(Sample longer, Sample shorter) {
  return {shorter.hits - longer.hits, shorter.cases - longer.cases};
}

}  // namespace druid
