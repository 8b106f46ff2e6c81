#include "mine/preference.h"

#include <algorithm>
#include <limits>

namespace druid {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Bernstein's inequality: past this gap, one tail is below exp(-surprise). It also holds for draws
// without replacement.
double bernstein_gap(double variance, double surprise) {
  return surprise / 3 + std::sqrt(surprise * (surprise / 9 + 2 * variance));
}

// The deviations past which the two tails of the normal curve hold p.
double normal_deviations(double p) {
  double low = 0;
  double high = 40;
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::sqrt(2.0)) > p ? low : high) = middle;
  }
  return low;
}

// Whether a tail includes the sample with none of the rarer outcome, and that alone has a
// probability above exp(-surprise). The probability is at least exp(-cases * odds).
bool has_likely_extreme(Sample longer, Sample shorter, double surprise) {
  const bool is_flipped = 2 * shorter.hits > shorter.cases;
  const std::uint64_t rare = is_flipped ? shorter.cases - shorter.hits : shorter.hits;
  const std::uint64_t observed = is_flipped ? longer.cases - longer.hits : longer.hits;
  const std::uint64_t expected = longer.cases * rare;
  return observed * shorter.cases <= 2 * expected &&
         as_double(expected) < surprise * (1 - 1e-9) * as_double(shorter.cases - rare);
}

// Several times as quick as std::pow() for small exponents.
double power(double base, std::uint64_t exponent) {
  double result = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    const std::array<double, 2> factors{1, base};
    result *= factors[exponent % 2];
  }
  return result;
}

// binomial_central_mass(), by a sum from no hits (or no misses) upward. That is several times as
// quick while it is short, as it is for most arcs that the bounds leave in doubt; otherwise NaN.
double short_central_mass(Sample longer, Sample shorter) {
  constexpr std::uint64_t kMostTerms = 40;
  constexpr std::uint64_t kMostCases = 1U << 16U;  // Rounding in the power grows with them.
  const std::uint64_t n = longer.cases;
  const std::uint64_t unit = shorter.cases;
  const bool is_flipped = 2 * shorter.hits > unit;
  const std::uint64_t rare = is_flipped ? unit - shorter.hits : shorter.hits;
  const std::uint64_t observed = (is_flipped ? n - longer.hits : longer.hits) * unit;
  const std::uint64_t expected = n * rare;
  const std::uint64_t gap = std::max(observed, expected) - std::min(observed, expected);
  if (n > kMostCases || expected + gap > kMostTerms * unit) return std::nan("");

  const double odds = as_double(rare) / as_double(unit - rare);
  double term = 1;
  double sum = 0;
  for (std::uint64_t x = 0; x * unit < expected + gap; ++x) {
    sum += term * as_double(x * unit + gap > expected);
    term *= as_double(n - x) * odds / as_double(x + 1);
  }
  return sum * power(as_double(unit - rare) / as_double(unit), n);
}

}  // namespace

Preference::Preference(PreferTest test, double alpha)
    : test_(test), alpha_(alpha), surprise_(-std::log(alpha)) {
  constexpr double kSlack = 1e-9;
  const auto bin_start = [](std::size_t bin) {
    constexpr std::size_t kPerDoubling = 1U << kBinBits;
    constexpr double kLowest = 1.0 / (1U << -kLowestExponent);
    return (1 + as_double(bin % kPerDoubling) / kPerDoubling) * kLowest *
           as_double(std::uint64_t{1} << (bin / kPerDoubling));
  };
  const double z = normal_deviations(alpha);
  const double z_surprise = alpha > 0 ? z * z / 2 : kInfinity;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const double least = bin == 0 ? 0 : std::sqrt(bin_start(bin) * (1 - kSlack));
    const double most = std::sqrt(bin_start(bin + 1) * (1 + kSlack));
    SureGaps& sure = sure_gaps_[bin];
    if (test == PreferTest::kFisher) {
      // Fewer than 2^32 tables are summed, none likelier than the observed one's tail.
      sure = {0, bernstein_gap(most * most, surprise_ + std::log(0x1p32)) * (1 + kSlack)};
      continue;
    }
    // By Zubkov and Serov's inequalities, the tail from a gap g on lies between the normal tails at
    // r(g) and r(g - 1), where r^2 is the deviance. That is at least g^2 / (variance + g / 3), and
    // at most g^2 / (variance - g / 2) while g <= variance. The other tail starts before g + 1.
    const double by_deviance =
        std::min(z * std::sqrt(least * least + z * z / 16) - z * z / 4, least * least) - 1;
    // At most 2 gap + 1 values lie between the tails, none likelier than 1 / sqrt(2 e variance).
    constexpr double kRootTwoE = 2.3316;
    const double by_height = (kRootTwoE * least * (1 - alpha) - 1) / 2;
    const double by_chebyshev = most / std::sqrt(alpha);
    // Within half a hit, no value lies between them, and within one hit at most one. For a variance
    // v, the characteristic function is at most exp(v (cos t - 1)), so the others hold v - 3 v^2
    // / 4.
    const double v = std::min(least * least, 2.0 / 3);
    const double by_neighbours = v - 0.75 * v * v > alpha ? 1 : 0.5;
    sure.up_to = std::max({by_neighbours - kSlack, by_height, by_deviance - kSlack});
    sure.above = (1 + kSlack) * std::min(by_chebyshev, 1 + bernstein_gap(most * most, z_surprise));
  }
  // Three roundings make an expected count, which is below 2^32.
  constexpr double kGapError = 0x1p-19;
  for (SureGaps& sure : sure_gaps_) sure = {sure.up_to - kGapError, sure.above + kGapError};
}

double Preference::p_value(Sample longer, Sample shorter, double precision) const {
  return test_ == PreferTest::kBinomial
             ? binomial_deviation_p(longer, shorter, precision)
             : std::exp(FisherTest(longer, other_cases(longer, shorter)).log_p(precision));
}

// One less the p-value, or NaN where that is the slower way.
double Preference::central_mass(Sample longer, Sample shorter) const {
  // The central sum has about two terms for each hit in the gap.
  constexpr double kWidestCentralGap = 150;
  const double excess = as_double(longer.hits) * as_double(shorter.cases) -
                        as_double(longer.cases) * as_double(shorter.hits);
  if (std::abs(excess) >= kWidestCentralGap * as_double(shorter.cases)) return std::nan("");
  return test_ == PreferTest::kBinomial
             ? binomial_central_mass(longer, shorter)
             : FisherTest(longer, other_cases(longer, shorter)).central_mass();
}

bool Preference::is_significant(RuleCounts longer_rule, RuleCounts shorter_rule,
                                unsigned population) const {
  const Sample longer = sample_of(longer_rule, population);
  const Sample shorter = sample_of(shorter_rule, population);
  if (test_ == PreferTest::kBinomial && has_likely_extreme(longer, shorter, surprise_))
    return false;
  double central =
      test_ == PreferTest::kBinomial ? short_central_mass(longer, shorter) : std::nan("");
  if (std::isnan(central)) central = central_mass(longer, shorter);
  constexpr double kCentralError = 1e-10;
  // From a table too unlikely for a double, the sum overflows.
  if (std::isfinite(central) && std::abs(1 - central - alpha_) > kCentralError) {
    return 1 - central < alpha_;
  }
  constexpr double kRough = 0.02;
  const double rough = p_value(longer, shorter, kRough);
  if (rough * (1 + 2 * kRough) < alpha_) return true;
  // A tail that equals alpha to 12 digits is alpha itself, less rounding, and is not significant.
  const double limit = alpha_ * (1 - 1e-12);
  return rough < limit && p_value(longer, shorter) < limit;
}

bool Preference::differs(RuleCounts longer, RuleCounts shorter) const {
  const auto [first, second] = bound_each(longer, shorter);
  if (first == Verdict::kYes || second == Verdict::kYes) return true;
  return (first == Verdict::kUnsure && is_significant(longer, shorter, 0)) ||
         (second == Verdict::kUnsure && is_significant(longer, shorter, 1));
}

}  // namespace druid
