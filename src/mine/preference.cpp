#include "mine/preference.h"

#include <algorithm>
#include <cmath>

namespace druid {

Preference::Preference(PreferTest test, double alpha)
    : test_(test), alpha_(alpha), log_two_over_alpha_(std::log(2 / alpha)) {}

double Preference::p_value(Sample longer, Sample shorter, double precision) const {
  return test_ == PreferTest::kBinomial
             ? binomial_deviation_p(longer, shorter, precision)
             : std::exp(FisherTest(longer, other_cases(longer, shorter)).log_p(precision));
}

// Settles most binomial tests by proven inequalities.
Preference::Verdict Preference::bound(Sample longer, Sample shorter) const {
  const std::uint64_t observed = longer.hits * shorter.cases;
  const std::uint64_t expected = longer.cases * shorter.hits;
  if (observed == expected) return Verdict::kNo;
  if (test_ != PreferTest::kBinomial) return Verdict::kUnsure;

  const double per_case = 1 / as_double(shorter.cases);
  const double p = as_double(shorter.hits) * per_case;
  const double q = as_double(shorter.cases - shorter.hits) * per_case;
  const double variance = as_double(longer.cases) * p * q;
  const double gap =
      as_double(std::max(observed, expected) - std::min(observed, expected)) * per_case;
  constexpr double kSlack = 1e-9;

  // Bernstein's inequality bounds both tails from above.
  if (gap * gap * (1 - kSlack) > 2 * log_two_over_alpha_ * (variance + gap / 3))
    return Verdict::kYes;

  // At most 2 gap + 1 values lie between the tails, none likelier than 1 / sqrt(2 e variance).
  constexpr double kTwoE = 5.436;
  const double between = 2 * gap + 1;
  if (between * between < kTwoE * variance * (1 - alpha_) * (1 - alpha_)) return Verdict::kNo;

  // The Berry-Esseen theorem, whose constant is at most 0.4748, bounds the normal curve's error.
  constexpr double kLeastVarianceThatHelps = 16;
  if (variance < kLeastVarianceThatHelps) return Verdict::kUnsure;
  const double deviation = std::sqrt(variance);
  const double error = 2 * 0.4748 * (p * p + q * q) / deviation + kSlack;
  const double normal = std::erfc(gap / (deviation * std::sqrt(2.0)));
  if (normal - error > alpha_) return Verdict::kNo;
  return normal + error < alpha_ ? Verdict::kYes : Verdict::kUnsure;
}

bool Preference::is_significant(Sample longer, Sample shorter) const {
  constexpr double kRough = 0.02;
  const double rough = p_value(longer, shorter, kRough);
  if (rough * (1 + 2 * kRough) < alpha_) return true;
  // A tail that equals alpha to 12 digits is alpha itself, less rounding, and is not significant.
  const double limit = alpha_ * (1 - 1e-12);
  return rough < limit && p_value(longer, shorter) < limit;
}

bool Preference::differs(RuleCounts longer, RuleCounts shorter) const {
  const Verdict first = bound(sample_of(longer, 0), sample_of(shorter, 0));
  if (first == Verdict::kYes) return true;
  const Verdict second = bound(sample_of(longer, 1), sample_of(shorter, 1));
  return second == Verdict::kYes ||
         (first == Verdict::kUnsure &&
          is_significant(sample_of(longer, 0), sample_of(shorter, 0))) ||
         (second == Verdict::kUnsure &&
          is_significant(sample_of(longer, 1), sample_of(shorter, 1)));
}

}  // namespace druid
