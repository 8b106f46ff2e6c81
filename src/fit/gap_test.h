// Tests whether a rule's head is likelier in some populations than in others, given a model of
// them.
#pragma once

#include <cstddef>
#include <vector>

#include "fit/findings.h"

namespace druid::fit {

// A rule's rows.
struct RuleRows {
  RowSet body;
  RowSet cases;
  RowSet hits;

  RuleRows(const Dataset& data, const Rule& rule);
};

struct GapEvidence {
  double log_p = 0;        // With no allowance for the search.
  double gain = 0;         // The statistic of one degree of freedom that has about that p-value.
  std::size_t output = 0;  // The population that stands out most.
  bool is_higher = false;  // Whether the head is likelier there.
};

// With more than two populations, half of the error rate goes to testing each against the rest, and
// half to testing them all at once.
//
// The last feature is tested, within the rows of the first. A rough test takes one Newton step, and
// any thread may run it.
GapEvidence rough_gap(const Model& model, const std::vector<Feature>& features);
GapEvidence exact_gap(const Model& model, const std::vector<Feature>& features);

}  // namespace druid::fit
