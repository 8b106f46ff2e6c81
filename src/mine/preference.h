#pragma once

#include <array>
#include <cmath>
#include <cstring>

#include "core/counts.h"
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
    const auto first = static_cast<unsigned>(bound(sample_of(longer, 0), sample_of(shorter, 0)));
    const auto second = static_cast<unsigned>(bound(sample_of(longer, 1), sample_of(shorter, 1)));
    return static_cast<Verdict>(std::max(first, second) *
                                static_cast<unsigned>(is_stronger(longer, shorter)));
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

  Verdict bound(Sample longer, Sample shorter) const {
    const std::uint64_t observed = longer.hits * shorter.cases;
    const std::uint64_t expected = longer.cases * shorter.hits;
    const double per_case = 1 / as_double(shorter.cases);
    const double gap =
        as_double(std::max(observed, expected) - std::min(observed, expected)) * per_case;
    const double variance = as_double(longer.cases) * per_case * per_case *
                            as_double(shorter.hits * (shorter.cases - shorter.hits));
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
