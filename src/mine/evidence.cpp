#include "mine/evidence.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/exact_tests.h"
#include "mine/settings.h"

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

// Whether both populations have cases, and the head holds in some and fails in some.
bool has_odds_ratio(RuleCounts counts) {
  return counts.cases.reaches(Counts::of(1, 1)) && !counts.hits.none() &&
         counts.hits != counts.cases;
}

// The smaller of Fisher's p-values in the two populations, doubled if there are two.
double equal_confidences_p(RuleCounts own, RuleCounts others, double enough) {
  const double n_tests = others.cases.reaches(Counts::of(1, 1)) ? 2 : 1;
  double least = 1;
  for (unsigned p = 0; p < 2; ++p) {
    const FisherTest test(sample_of(own, p), sample_of(others, p));
    if (n_tests * std::exp(test.least_log_p()) >= std::min(least, enough)) continue;
    least = std::min(least, n_tests * std::exp(test.log_p(kReportedPrecision)));
  }
  return least;
}

// The largest p-value of any condition.
double weakest_condition(RuleCounts counts, const RuleCounts* without_each, std::size_t length,
                         double enough) {
  // The condition that excludes the fewest rows is the likeliest to be the weakest.
  const auto size = [](RuleCounts rule) { return rule.cases[0] + rule.cases[1]; };
  const std::size_t first =
      std::min_element(without_each, without_each + length,
                       [&](RuleCounts a, RuleCounts b) { return size(a) < size(b); }) -
      without_each;
  double weakest = 0;
  for (std::size_t i = 0; i < length && weakest < enough; ++i) {
    weakest = std::max(weakest, condition_p(counts, without_each[(first + i) % length], enough));
  }
  return weakest;
}

}  // namespace

double log_p_of_gap(RuleCounts counts) {
  return without_noise(FisherTest(counts).log_p(kReportedPrecision));
}

double condition_p(RuleCounts with, RuleCounts without, double enough) {
  const RuleCounts others{without.cases - with.cases, without.hits - with.hits};
  if (others.cases.none()) return 1;
  if (!has_odds_ratio(others)) return equal_confidences_p(with, others, enough);
  return equal_odds_ratios_p({sample_of(with, 0), sample_of(with, 1)},
                             {sample_of(others, 0), sample_of(others, 1)}, enough,
                             kReportedPrecision);
}

RuleEvidence weigh_rule(RuleCounts counts, Counts support, const RuleCounts* without_each,
                        std::size_t length, double correction, std::optional<double> known_log_p) {
  RuleEvidence evidence{counts, support, power_of(counts),
                        known_log_p ? *known_log_p : log_p_of_gap(counts),
                        std::numeric_limits<double>::quiet_NaN()};
  if (length > 0) {
    const double enough = 1 / correction;
    const double weakest = weakest_condition(counts, without_each, length, enough);
    evidence.p_body = weakest >= enough ? 1 : weakest * correction;
  }
  return evidence;
}

}  // namespace druid
