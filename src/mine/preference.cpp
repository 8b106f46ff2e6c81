#include "mine/preference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace druid {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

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

Preference::Preference(PreferTest test, double alpha) : test_(test), alpha_(alpha) {
  constexpr double kSlack = 1e-9;
  // Bernstein's inequality: one tail is below exp(-surprise) from a gap g on, if g^2 is above
  // 2 surprise (variance + g / 3). It also holds for draws without replacement.
  const auto bound_tails = [&](double shift, double surprise) {
    bounds_.near = shift * (1 + kSlack);
    bounds_.far = (shift + 2 * surprise / 3) * (1 + kSlack);
    bounds_.bernstein = 2 * surprise * (1 + kSlack);
  };
  if (test == PreferTest::kFisher) {
    // Fewer than 2^32 tables are summed, none likelier than the observed one's tail.
    bound_tails(0, std::log(0x1p32) - std::log(alpha));
    return;
  }
  // By Zubkov and Serov's inequalities, the tail from a gap g on lies between the normal tails at
  // r(g) and r(g - 1), where r^2 is the deviance. That is at least g^2 / (variance + g / 3), and
  // at most g^2 / (variance - g / 2) while g <= variance. The other tail starts before g + 1.
  const double z = normal_deviations(alpha);
  bound_tails(1, alpha > 0 ? z * z / 2 : kInfinity);
  bounds_.deviance = z * z * (1 - kSlack);
  bounds_.chebyshev = alpha * (1 - kSlack);
  // Within half a hit, no value lies between the tails.
  bounds_.least_gap = 0.5 - kSlack;
  // Within one hit, at most one does. The characteristic function is at most exp(v (cos t - 1)) for
  // a variance v, so the other values together hold at least v - 3 v^2 / 4, or 1/3 from v = 2/3 on.
  if (3 * alpha < 1) bounds_.spread = 2 * alpha / (1 + std::sqrt(1 - 3 * alpha)) + kSlack;
  // If a tail includes no rare outcome at all, it holds at least exp(-cases * odds).
  bounds_.surprise = -std::log(alpha) * (1 - kSlack);
  // At most 2 gap + 1 values lie between the tails, none likelier than 1 / sqrt(2 e variance).
  constexpr double kBelowHalfE = 1.359;
  bounds_.height = kBelowHalfE * (1 - alpha) * (1 - alpha);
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
  const Verdicts each = bound_each(longer, shorter);
  const auto surest = static_cast<Verdict>(std::max<std::int64_t>(each[0], each[1]));
  if (surest != Verdict::kUnsure) return surest == Verdict::kYes;
  return (each[0] != 0 && is_significant(longer, shorter, 0)) ||
         (each[1] != 0 && is_significant(longer, shorter, 1));
}

}  // namespace druid
