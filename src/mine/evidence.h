#pragma once

#include <cstddef>

#include "core/counts.h"

namespace druid {

// A row of the result, without its text.
struct RuleEvidence {
  RuleCounts counts;
  Counts support;
  double power = 0;  // NaN if a population has no case, or if there is no hit.
  double log_p = 0;
  double p_body = 0;  // NaN for an empty body.
};

// `without_each` holds the rule's counts with each of its `length` conditions left out in turn.
// `n_tests` is the Bonferroni factor.
RuleEvidence weigh_rule(RuleCounts counts, Counts support, const RuleCounts* without_each,
                        std::size_t length, double n_tests);

}  // namespace druid
