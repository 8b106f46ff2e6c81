// Two-sided exact tests on counts below 2^32. They call nothing in R, so any thread may run them.
#pragma once

#include <array>
#include <cstdint>

#include "core/counts.h"

namespace druid {

// `hits` of `cases`.
struct Sample {
  std::uint64_t hits;
  std::uint64_t cases;
};

inline Sample sample_of(RuleCounts rule, unsigned population) {
  return {rule.hits[population], rule.cases[population]};
}

// Sums run until what is left is below this share of what has been summed.
constexpr double kFullPrecision = 1e-15;

// Pr(|X - e| >= |sample.hits - e|), where X is binomial with the sample's cases and the reference's
// rate, and e is its mean. The sample is part of the reference.
double binomial_deviation_p(Sample sample, Sample reference, double precision = kFullPrecision);

// One less that p-value, summed over the values between the tails. It is the quicker way while they
// are few, but its error is absolute, not relative.
double binomial_central_mass(Sample sample, Sample reference);

// Fisher's exact test that two samples have the same rate.
class FisherTest {
 public:
  FisherTest(Sample a, Sample b);
  // Of the two populations.
  explicit FisherTest(RuleCounts rule) : FisherTest(sample_of(rule, 0), sample_of(rule, 1)) {}

  // The observed table's own probability is a cheap lower bound on the p-value. No table in the sum
  // is likelier, which gives the upper bound.
  double least_log_p() const { return log_observed_; }
  double most_log_p() const;
  double log_p(double precision = kFullPrecision) const;
  // One less the p-value, as binomial_central_mass() is.
  double central_mass() const;

 private:
  double log_probability(std::int64_t x) const;
  double step_ratio(std::int64_t x, int direction) const;
  double far_tail(std::int64_t mode, int direction, double precision) const;

  std::int64_t observed_ = 0;  // The first sample's hits, the cell that the sum runs over.
  std::int64_t cases_ = 0;
  std::int64_t other_cases_ = 0;
  std::int64_t all_hits_ = 0;
  double log_margins_ = 0;
  double log_observed_ = 0;
};

// Zelen's exact test that two samples have the same odds ratio in two strata. Given all the
// margins, one cell decides the table, and the p-value sums those that are no likelier than the one
// observed. It is 0 below 1e-300, and any value from `enough` up will do for any other.
using Stratum = std::array<Sample, 2>;
double equal_odds_ratios_p(Stratum a, Stratum b, double enough, double precision);

}  // namespace druid
