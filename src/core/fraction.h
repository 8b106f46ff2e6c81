#pragma once

#include <cstdint>

#include "core/counts.h"

namespace druid {

// A share of two integers, compared exactly.
struct Fraction {
  std::uint64_t numerator = 0;
  std::uint64_t denominator = 1;

  // What a person means by a number from 0 to 1: the decimal that they typed or, if it has no short
  // decimal, the simplest fraction that rounds to it, such as 2/3.
  static Fraction as_typed(double share);

  // The least count that is at least this share of `total`.
  std::uint64_t least_of(std::uint64_t total) const {
    return static_cast<std::uint64_t>((Wide{numerator} * total + denominator - 1) / denominator);
  }
  double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }

  friend bool operator<(Fraction a, Fraction b) {
    return Wide{a.numerator} * b.denominator < Wide{b.numerator} * a.denominator;
  }
};

}  // namespace druid
