#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/counts.h"

namespace druid {

using Word = std::uint64_t;

constexpr std::size_t kWordBits = 64;
// Bit sets are aligned and padded to the widest vector, so that no kernel needs a tail loop.
constexpr std::size_t kVectorWords = 8;

struct CommonWord {
  std::size_t index;
  Word bits;
};

struct NestedCounts {
  std::uint64_t outer = 0;
  std::uint64_t inner = 0;
};

// The value of each code from `first_code` on. Any other code has that at the place `last`.
struct CodeTable {
  const std::uint32_t* values;
  std::uint32_t first_code;
  std::uint32_t last;

  std::uint32_t operator()(int code) const {
    return values[std::min(static_cast<std::uint32_t>(code) - first_code, last)];
  }
};

// A set for each code, empty from `first_word` on.
struct CodeMarks {
  Word* const* sets;
  std::size_t n_sets;
  std::size_t first_word;
};

// The bits that lie under word w of `mask` go to consecutive positions from starts[w], which has
// words + 1 entries. Any gap that it leaves ends at the start of the next word.
struct Compression {
  const Word* mask;
  const std::uint32_t* starts;
  std::size_t words;
};

// The vectors that start at these places in `words`. Their number is a multiple of
// kRowsAddedAtOnce.
struct WeightedRows {
  const Word* words;
  const std::uint16_t* starts;
  std::size_t size;
  std::uint64_t weight;
};
constexpr std::size_t kRowsAddedAtOnce = 16;

// The inner loops, for one instruction set.
struct Kernels {
  const char* name;
  void (*intersect)(const Word* a, const Word* b, std::size_t words, Word* out);
  std::uint64_t (*count_common)(const Word* a, const Word* b, std::size_t words);
  // For each set, the sum over words of popcount(rows & set) << shift.
  void (*count_weighted)(const Word* rows, const Word* shifts, std::size_t words,
                         const Word* const* sets, std::size_t n_sets, Counts* out);
  // Lists the words that are not 0 in the intersection of one or more sets, and returns their
  // number. Bit i of `vectors` says to look at the i-th vector from word `first`.
  std::size_t (*find_common)(const Word* const* sets, std::size_t n_sets, std::size_t first,
                             Word vectors, CommonWord* out);
  // Compresses each set into its own of `out`, which are zeroed and have a word to spare.
  void (*compress)(const Word* const* sets, std::size_t n_sets, Compression plan, Word* const* out);
  // About what a counting pass over a set takes.
  double nanoseconds_per_word;
  // How many counting passes over a set cost as much as compressing it.
  double compress_cost;
  void (*translate)(const int* codes, std::size_t n, CodeTable table, std::uint32_t* out);
  // Marks the place of each of n codes in that code's set.
  void (*mark_codes)(const std::uint32_t* codes, std::size_t n, CodeMarks marks);
  // For each bit of a vector, adds the weight of the rows that have it to its sum. `sums` holds a
  // vector for each of their binary digits, the lowest first, and then one that marks for good the
  // sums that overflow.
  void (*add_rows)(WeightedRows added, std::size_t n_digits, Word* sums);
  // Counts the listed bits that are in `outer`, and those of them that are in `inner` too.
  NestedCounts (*count_listed)(const CommonWord* listed, std::size_t n, const Word* outer,
                               const Word* inner);
};

// What this processor can run, the portable kernels first and the fastest last.
const std::vector<Kernels>& supported_kernels();

inline const Kernels& kernels() {
  static const Kernels fastest = supported_kernels().back();
  return fastest;
}

inline unsigned lowest_bit(Word word) { return static_cast<unsigned>(__builtin_ctzll(word)); }
inline unsigned bit_width(Word word) { return word == 0 ? 0 : kWordBits - __builtin_clzll(word); }
inline unsigned bit_count(Word word) { return static_cast<unsigned>(__builtin_popcountll(word)); }

}  // namespace druid
