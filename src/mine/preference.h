#pragma once

#include <array>
#include <cmath>
#include <cstring>

#include "core/counts.h"
#include "core/double_pair.h"
#include "core/exact_tests.h"
#include "mine/rule_store.h"
#include "mine/settings.h"

namespace druid {

// The cases of the shorter rule that the longer one lacks.
inline Sample other_cases(Sample longer, Sample shorter) {
  return {shorter.hits - longer.hits, shorter.cases - longer.cases};
}

// Decides the arc between two rules with the same head, where one body contains the other.
class Preference {
 public:
  enum class Verdict : unsigned { kNo, kUnsure, kYes };

  Preference(PreferTest test, double alpha);

  // Whether the arc points from the longer rule to the shorter.
  bool prefers_longer(RuleCounts longer, RuleCounts shorter) const {
    return is_stronger(longer, shorter) && differs(longer, shorter);
  }
  // Of two rules, one inside the other. Bodies are numbered by length.
  bool has_arc(const Rule& from, const Rule& to) const {
    return from.body < to.body ? !prefers_longer(to.counts, from.counts)
                               : prefers_longer(from.counts, to.counts);
  }
  // Whether the confidences differ significantly in either population.
  bool differs(RuleCounts longer, RuleCounts shorter) const;
  // The test's p-value, for one population's counts.
  double p_value(Sample longer, Sample shorter, double precision = kFullPrecision) const;

  // What proven bounds alone say of prefers_longer(). It is cheap, and does not branch.
  Verdict bound(RuleCounts longer, RuleCounts shorter) const {
    const auto [first, second] = bound_each(longer, shorter);
    const std::array<Verdict, 2> verdicts{Verdict::kNo, std::max(first, second)};
    return verdicts[is_stronger(longer, shorter) ? 1 : 0];
  }

 private:
  // For the variances in one bin, gaps between observed and expected hits that surely are not, and
  // surely are, significant.
  struct SureGaps {
    double up_to;
    double above;
  };
  // Bins follow the leading bits of a double. The first also takes all lower variances.
  static constexpr int kLowestExponent = -10;
  static constexpr int kBinBits = 4;
  static constexpr int kBinShift = 52 - kBinBits;
  static constexpr std::int64_t kFirstBin = (1023 + kLowestExponent) << kBinBits;
  static constexpr std::size_t kBins = (32 - kLowestExponent) << kBinBits;

  // Whether the confidences differ significantly, in each population.
  std::array<Verdict, 2> bound_each(RuleCounts longer, RuleCounts shorter) const {
    const DoublePair cases = as_doubles(shorter.cases);
    const DoublePair hits = as_doubles(shorter.hits);
    const DoublePair per_case = 1 / cases;
    const DoublePair expected = as_doubles(longer.cases) * hits * per_case;
    const DoublePair excess = as_doubles(longer.hits) - expected;
    const DoublePair gap = greater_of_each(excess, -excess);
    const DoublePair variance = expected * ((cases - hits) * per_case);
    return {bound(gap[0], variance[0]), bound(gap[1], variance[1])};
  }
  Verdict bound(double gap, double variance) const {
    std::int64_t bits = 0;
    std::memcpy(&bits, &variance, sizeof bits);
    const SureGaps sure = sure_gaps_[std::max((bits >> kBinShift) - kFirstBin, std::int64_t{0})];
    return static_cast<Verdict>(static_cast<unsigned>(gap > sure.up_to) +
                                static_cast<unsigned>(gap > sure.above));
  }
  double central_mass(Sample longer, Sample shorter) const;
  bool is_significant(RuleCounts longer, RuleCounts shorter, unsigned population) const;

  PreferTest test_;
  double alpha_;
  double surprise_;  // -log(alpha)
  std::array<SureGaps, kBins> sure_gaps_{};
};

}  // namespace druid
