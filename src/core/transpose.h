#pragma once

#include <array>
#include <cstddef>

#include "core/kernels.h"

namespace druid {

using BitSquare = std::array<Word, kWordBits>;

// Transposes the square, of which only the first n rows matter.
inline void transpose(BitSquare& rows, std::size_t n) {
  constexpr std::size_t kFewRows = 16;
  if (n <= kFewRows) {
    BitSquare columns{};
    for (std::size_t r = 0; r < n; ++r) {
      for (Word rest = rows[r]; rest != 0; rest &= rest - 1)
        columns[lowest_bit(rest)] |= Word{1} << r;
    }
    rows = columns;
    return;
  }
  // Swaps ever smaller blocks across the diagonal.
  Word mask = 0xffffffff;
#pragma GCC unroll 6
  for (std::size_t half = kWordBits / 2; half > 0; half /= 2) {
    for (std::size_t block = 0; block < kWordBits; block += 2 * half) {
      for (std::size_t r = block; r < block + half; ++r) {
        const Word swapped = (rows[r] >> half ^ rows[r + half]) & mask;
        rows[r] ^= swapped << half;
        rows[r + half] ^= swapped;
      }
    }
    mask ^= mask << (half / 2);
  }
}

}  // namespace druid
