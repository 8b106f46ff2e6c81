#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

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

// Bonferroni's factor for each length of body, from 0. The last also serves any longer body.
struct Corrections {
  std::vector<double> by_length;

  double operator[](std::size_t length) const {
    return by_length[std::min(length, by_length.size() - 1)];
  }
};

// Fisher's test of the gap between the populations.
double log_p_of_gap(RuleCounts counts);

// The p-value that a condition changes the gap, from a rule's counts with and without it. Any value
// from `enough` up will do for any other.
double condition_p(RuleCounts with, RuleCounts without, double enough);

// `without_each` holds the rule's counts with each of its `length` conditions left out in turn.
RuleEvidence weigh_rule(RuleCounts counts, Counts support, const RuleCounts* without_each,
                        std::size_t length, double correction,
                        std::optional<double> known_log_p = {});

}  // namespace druid
