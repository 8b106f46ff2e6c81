// The gap in an outcome between two populations, and the segments in which it is another.
#pragma once

#include <vector>

#include "fit/adjustment.h"
#include "fit/findings.h"

namespace druid::fit {

// Of the first population over the second, on the scale of the link.
struct Effect {
  Estimate estimate{NAN, NAN, 1};
  double log_p = NAN;  // Only if the estimate is endless, so that Wald's test fails.
};

struct Segment {
  std::vector<Condition> body;  // Empty for all rows.
  Effect raw;
  Effect adjusted;
  Effect elsewhere;  // Adjusted.
  // That its gap is the gap elsewhere, given the segments before it and allowing for the search.
  double log_p_adjusted = NAN;
  double log_p_body = NAN;
  double price = 0;
};

struct Segments {
  std::vector<Segment> findings;  // All rows first.
  std::vector<Use> uses;
  std::vector<double> contributions;
  std::vector<ScoreRule> score_rules;
  Coverage coverage;
};

Segments find_segments(const Dataset& data, Loss loss, const FindingOptions& options,
                       Runtime& runtime);

// Tests segments on rows that the search never saw. The first `n_given` columns say which rows are
// in each. Keeps those that are significant given the ones before them, allowing for their number.
Segments confirm_segments(const Dataset& data, Loss loss, std::size_t n_given, double alpha,
                          Runtime& runtime);

}  // namespace druid::fit
