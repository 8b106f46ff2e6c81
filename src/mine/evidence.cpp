#include "mine/evidence.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/exact_tests.h"
#include "mine/preference.h"

namespace druid {
namespace {

constexpr double kReportedPrecision = 1e-12;

// Tables with the same p-value must tie in the ranking, whatever their sums' last digits.
double without_noise(double log_p) {
  constexpr double kSteps = 0x1p34;
  return std::nearbyint(log_p * kSteps) / kSteps;
}

// Equal powers give equal doubles, even where the products are too long for one.
double power_of(RuleCounts counts) {
  const Fraction ratio = confidence_ratio(counts);
  constexpr std::uint64_t kExactInDoubles = std::uint64_t{1} << 53U;
  const std::uint64_t common =
      ratio.denominator < kExactInDoubles ? 1 : std::gcd(ratio.numerator, ratio.denominator);
  return Fraction{(ratio.denominator - ratio.numerator) / common, ratio.denominator / common}
      .value();
}

// The largest, over the conditions, of the smaller p-value of the two populations, on the log
// scale. Any value from `enough` up will do for any other.
double weakest_condition(RuleCounts counts, const RuleCounts* without_each, std::size_t length,
                         double enough) {
  // The condition that excludes the fewest rows is the likeliest to be the weakest.
  const auto size = [](RuleCounts rule) { return rule.cases[0] + rule.cases[1]; };
  const std::size_t first =
      std::min_element(without_each, without_each + length,
                       [&](RuleCounts a, RuleCounts b) { return size(a) < size(b); }) -
      without_each;
  double weakest = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < length && weakest < enough; ++i) {
    const RuleCounts without = without_each[(first + i) % length];
    const auto test = [&](unsigned p) {
      const Sample own = sample_of(counts, p);
      return FisherTest(own, other_cases(own, sample_of(without, p)));
    };
    FisherTest lower = test(0);
    FisherTest higher = test(1);
    if (higher.least_log_p() < lower.least_log_p()) std::swap(lower, higher);
    if (lower.least_log_p() >= enough) return enough;
    if (lower.most_log_p() < weakest) continue;
    double log_p = lower.log_p(kReportedPrecision);
    if (higher.least_log_p() < log_p) log_p = std::min(log_p, higher.log_p(kReportedPrecision));
    weakest = std::max(weakest, log_p);
  }
  return weakest;
}

}  // namespace

RuleEvidence weigh_rule(RuleCounts counts, Counts support, const RuleCounts* without_each,
                        std::size_t length, double n_tests) {
  RuleEvidence evidence{counts, support, power_of(counts)};
  const FisherTest gap(sample_of(counts, 0), sample_of(counts, 1));
  evidence.log_p = without_noise(gap.log_p(kReportedPrecision));
  evidence.p_body = std::numeric_limits<double>::quiet_NaN();
  if (length > 0) {
    const double log_tests = std::log(n_tests);
    const double weakest = weakest_condition(counts, without_each, length, -log_tests);
    evidence.p_body = weakest >= -log_tests ? 1 : std::exp(weakest + log_tests);
  }
  return evidence;
}

}  // namespace druid
