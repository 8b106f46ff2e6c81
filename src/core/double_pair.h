#pragma once

#include <cstdint>

#include "core/counts.h"

namespace druid {

// A figure for each of the two populations. One instruction works on both.
using DoublePair = double __attribute__((vector_size(16)));

// A small integer, put in the low bits of 2^52, is added to it.
inline DoublePair as_doubles(Counts counts) {
  using Narrow = std::uint32_t __attribute__((vector_size(8)));
  using Bits = std::uint64_t __attribute__((vector_size(16)));
  constexpr std::uint64_t kBitsOfTwoToThe52 = std::uint64_t{1023 + 52} << 52U;
  const Narrow both{static_cast<std::uint32_t>(counts[0]), static_cast<std::uint32_t>(counts[1])};
  return reinterpret_cast<DoublePair>(__builtin_convertvector(both, Bits) | kBitsOfTwoToThe52) -
         0x1p52;
}

inline DoublePair lesser_of_each(DoublePair a, DoublePair b) { return a < b ? a : b; }
inline DoublePair greater_of_each(DoublePair a, DoublePair b) { return a > b ? a : b; }

}  // namespace druid
