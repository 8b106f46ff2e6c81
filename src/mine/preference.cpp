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

// The two tails of the normal curve, from steps of kStep deviations on.
class NormalTails {
 public:
  NormalTails() noexcept {
    for (std::size_t i = 0; i < tails_.size(); ++i) {
      tails_[i] = std::erfc(as_double(i) * kStep / std::sqrt(2.0));
    }
  }
  // A distance whose tails hold at least p, or 0; and one whose tails hold less.
  double within(double p) const { return std::max(steps_to(p) - 1, 0.0) * kStep; }
  double beyond(double p) const { return p > tails_.back() ? steps_to(p) * kStep : kInfinity; }

 private:
  static constexpr double kStep = 1.0 / 128;

  double steps_to(double p) const {
    const auto holds = [p](double tails) { return tails >= p; };
    return as_double(std::partition_point(tails_.begin(), tails_.end(), holds) - tails_.begin());
  }

  std::array<double, 512> tails_{};
};

const NormalTails kNormal;

}  // namespace

Preference::Preference(PreferTest test, double alpha) : test_(test), alpha_(alpha) {
  constexpr double kSlack = 1e-9;
  const auto bin_start = [](std::size_t bin) {
    constexpr std::size_t kPerDoubling = 1U << kBinBits;
    return std::ldexp(1 + as_double(bin % kPerDoubling) / kPerDoubling,
                      static_cast<int>(bin / kPerDoubling) + kLowestExponent);
  };
  const double surprise = -std::log(alpha);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const double least = bin == 0 ? 0 : std::sqrt(bin_start(bin) * (1 - kSlack));
    const double most = std::sqrt(bin_start(bin + 1) * (1 + kSlack));
    SureGaps& sure = sure_gaps_[bin];
    if (test == PreferTest::kFisher) {
      // Fewer than 2^32 tables are summed, none likelier than the observed one's tail.
      sure = {0, bernstein_gap(most * most, surprise + std::log(0x1p32)) * (1 + kSlack)};
      continue;
    }
    // The Berry-Esseen theorem, whose constant is at most 0.4748, bounds the normal curve's error.
    const double error = 2 * 0.4748 / least;
    // At most 2 gap + 1 values lie between the tails, none likelier than 1 / sqrt(2 e variance).
    constexpr double kRootTwoE = 2.3316;
    const double by_height = (kRootTwoE * least * (1 - alpha) - 1) / 2;
    const double by_chebyshev = most / std::sqrt(alpha);
    sure.up_to = std::max({0.0, by_height, least * kNormal.within(alpha + error)});
    sure.above = (1 + kSlack) * std::min({by_chebyshev, most * kNormal.beyond(alpha - error),
                                          bernstein_gap(most * most, surprise + std::log(2.0))});
  }
}

double Preference::p_value(Sample longer, Sample shorter, double precision) const {
  return test_ == PreferTest::kBinomial
             ? binomial_deviation_p(longer, shorter, precision)
             : std::exp(FisherTest(longer, other_cases(longer, shorter)).log_p(precision));
}

bool Preference::is_significant(Sample longer, Sample shorter) const {
  // The central sum has about two terms for each hit in the gap.
  constexpr double kWidestCentralGap = 150;
  const double expected =
      as_double(longer.cases) * as_double(shorter.hits) / as_double(shorter.cases);
  if (std::abs(as_double(longer.hits) - expected) < kWidestCentralGap) {
    constexpr double kCentralError = 1e-10;
    const double central = test_ == PreferTest::kBinomial
                               ? binomial_central_mass(longer, shorter)
                               : FisherTest(longer, other_cases(longer, shorter)).central_mass();
    // From a table too unlikely for a double, the sum overflows.
    if (std::isfinite(central) && std::abs(1 - central - alpha_) > kCentralError) {
      return 1 - central < alpha_;
    }
  }
  constexpr double kRough = 0.02;
  const double rough = p_value(longer, shorter, kRough);
  if (rough * (1 + 2 * kRough) < alpha_) return true;
  // A tail that equals alpha to 12 digits is alpha itself, less rounding, and is not significant.
  const double limit = alpha_ * (1 - 1e-12);
  return rough < limit && p_value(longer, shorter) < limit;
}

bool Preference::differs(RuleCounts longer, RuleCounts shorter) const {
  const Verdict first = bound(sample_of(longer, 0), sample_of(shorter, 0));
  const Verdict second = bound(sample_of(longer, 1), sample_of(shorter, 1));
  if (first == Verdict::kYes || second == Verdict::kYes) return true;
  return (first == Verdict::kUnsure &&
          is_significant(sample_of(longer, 0), sample_of(shorter, 0))) ||
         (second == Verdict::kUnsure &&
          is_significant(sample_of(longer, 1), sample_of(shorter, 1)));
}

}  // namespace druid
