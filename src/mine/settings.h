#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "core/counts.h"
#include "core/fraction.h"

namespace druid {

// The smaller confidence over the larger, which is 1 - power. The denominator is 0 if there is no
// hit, or if a population has no case.
inline Fraction confidence_ratio(RuleCounts rule) {
  const std::uint64_t first = rule.scaled_confidence(0);
  const std::uint64_t second = rule.scaled_confidence(1);
  return {std::min(first, second), std::max(first, second)};
}

inline bool is_stronger(RuleCounts a, RuleCounts b) {
  return confidence_ratio(a) < confidence_ratio(b);
}

struct Thresholds {
  Counts min_rows;  // At least 1 in each population.
  Fraction min_confidence;
  Fraction min_power;

  bool is_confident(RuleCounts rule) const {
    const bool first = !(Fraction{rule.hits[0], rule.cases[0]} < min_confidence);
    const bool second = !(Fraction{rule.hits[1], rule.cases[1]} < min_confidence);
    return first || second;
  }
  bool is_powerful(RuleCounts rule) const {
    const Fraction ratio = confidence_ratio(rule);
    const Fraction power{ratio.denominator - ratio.numerator, ratio.denominator};
    return ratio.denominator > 0 && !(power < min_power);
  }
  // A value with fewer rows in both populations is in no head, if its column has `missing` cells.
  Counts least_hits(Counts missing) const {
    const auto in = [&](unsigned p) {
      const std::uint64_t least_cases = std::max(min_rows[p], missing[p] + 1) - missing[p];
      return std::max<std::uint64_t>(min_confidence.least_of(least_cases), 1);
    };
    return Counts::of(in(0), in(1));
  }
  // Given that the body is co-supported.
  bool is_discriminating(RuleCounts rule) const { return is_powerful(rule) && is_confident(rule); }
};

constexpr std::size_t kAnyLength = std::numeric_limits<std::size_t>::max();

enum class PreferTest { kBinomial, kFisher };

struct Settings {
  Thresholds thresholds;
  std::optional<std::size_t> max_length;  // Without one, the budget of work sets the depth.
  bool outstanding_only = true;
  PreferTest prefer_test = PreferTest::kBinomial;
  double prefer_alpha = 0;
};

}  // namespace druid
