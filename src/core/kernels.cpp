#include "core/kernels.h"

#include <array>
#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

// Inlined into each caller, these loops take on that caller's instruction set.
#define DRUID_INLINE inline __attribute__((always_inline))

namespace druid {
namespace {

DRUID_INLINE Word popcount(Word word) { return static_cast<Word>(__builtin_popcountll(word)); }

DRUID_INLINE std::uint64_t count_common_loop(const Word* a, const Word* b, std::size_t words) {
  std::uint64_t total = 0;
  for (std::size_t w = 0; w < words; ++w) total += popcount(a[w] & b[w]);
  return total;
}

DRUID_INLINE void count_weighted_loop(const Word* rows, const Word* shifts, std::size_t words,
                                      const Word* const* sets, std::size_t n_sets, Counts* out) {
  for (std::size_t s = 0; s < n_sets; ++s) {
    std::uint64_t total = 0;
    for (std::size_t w = 0; w < words; ++w) total += popcount(rows[w] & sets[s][w]) << shifts[w];
    out[s].packed = total;
  }
}

DRUID_INLINE NestedCounts count_listed_loop(const CommonWord* listed, std::size_t n,
                                            const Word* outer, const Word* inner) {
  NestedCounts counts;
  for (std::size_t i = 0; i < n; ++i) {
    const Word bits = listed[i].bits & outer[listed[i].index];
    counts.outer += popcount(bits);
    counts.inner += popcount(bits & inner[listed[i].index]);
  }
  return counts;
}

// Appends bits to several sets at once, which share the work of finding where they go. Carrying
// the open words in registers keeps stores off the loop's critical path.
template <std::size_t kSets>
class BitAppender {
 public:
  explicit BitAppender(Word* const* sets) : sets_(sets) {}

  // The next bits go at `next_start`, which is at most two words on.
  DRUID_INLINE void append(const std::array<Word, kSets>& bits, std::size_t start,
                           std::size_t next_start) {
    const std::size_t word = start / kWordBits;
    const std::size_t step = next_start / kWordBits - word;
    const Word scale = Word{1} << start % kWordBits;
    const Word stays_open = -static_cast<Word>(step == 0);
#pragma GCC unroll 4
    for (std::size_t s = 0; s < kSets; ++s) {
      const Wide shifted = Wide{bits[s]} * scale;
      const Word low = open_[s] | static_cast<Word>(shifted);
      sets_[s][word] = low;
      open_[s] = (low & stays_open) | static_cast<Word>(shifted >> kWordBits);
    }
    if (step > 1) close(word + 1);
  }

  DRUID_INLINE void close(std::size_t word) {
#pragma GCC unroll 4
    for (std::size_t s = 0; s < kSets; ++s) sets_[s][word] = std::exchange(open_[s], 0);
  }

 private:
  Word* const* sets_;
  std::array<Word, kSets> open_{};
};

DRUID_INLINE void compress_loop(const Word* const* sets, std::size_t n_sets, Compression plan,
                                Word* const* out) {
  for (std::size_t s = 0; s < n_sets; ++s) {
    BitAppender<1> appender(out + s);
    for (std::size_t w = 0; w < plan.words; ++w) {
      Word bits = 0;
      for (Word rest = sets[s][w] & plan.mask[w]; rest != 0; rest &= rest - 1) {
        bits |= Word{1} << popcount(plan.mask[w] & ~rest & (rest - 1));
      }
      appender.append({bits}, plan.starts[w], plan.starts[w + 1]);
    }
    appender.close(plan.starts[plan.words] / kWordBits);
  }
}

// Adds `other` and `carry` to `sum`, bit by bit, and leaves the next carry.
template <typename Digit>
DRUID_INLINE void add_digits(Digit& sum, const Digit& other, Digit& carry) {
  const Digit odd = sum ^ other;
  sum = odd ^ carry;
  carry = other ^ (odd & (other ^ carry));
}

// Harley and Seal's tree of adders: adds 2^kDigits rows to that many digits.
template <std::size_t kDigits, typename Digit>
DRUID_INLINE void add_group(const Word* words, const std::uint16_t* starts, Digit* sums,
                            Digit& carry) {
  if constexpr (kDigits == 0) {
    std::memcpy(&carry, words + *starts, sizeof carry);
  } else {
    Digit first{};
    add_group<kDigits - 1>(words, starts, sums, first);
    add_group<kDigits - 1>(words, starts + (1U << (kDigits - 1)), sums, carry);
    add_digits(sums[kDigits - 1], first, carry);
  }
}

// A Digit is as much of a vector as a register holds.
template <typename Digit>
DRUID_INLINE void add_rows_loop(WeightedRows added, std::size_t n_digits, Word* sums) {
  constexpr std::size_t kLowDigits = 4;
  static_assert(1U << kLowDigits == kRowsAddedAtOnce);
  const std::size_t n_own = bit_width(added.size);
  for (std::size_t w = 0; w < kVectorWords; w += sizeof(Digit) / sizeof(Word)) {
    // NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes
    Digit low[kLowDigits] = {};
    Digit own[kWordBits];
    // NOLINTEND(modernize-avoid-c-arrays)
    for (std::size_t first = 0; first < added.size; first += kRowsAddedAtOnce) {
      Digit carry{};
      add_group<kLowDigits>(added.words + w, added.starts + first, low, carry);
      const std::size_t n_used = bit_width(first);
      for (std::size_t d = kLowDigits; d < n_used; ++d) add_digits(own[d], Digit{}, carry);
      own[std::max(n_used, kLowDigits)] = carry;
    }
#pragma GCC unroll 4
    for (std::size_t d = 0; d < kLowDigits; ++d) own[d] = low[d];
    Digit overflow{};
    std::memcpy(&overflow, sums + n_digits * kVectorWords + w, sizeof overflow);
    for (Word rest = added.weight; rest != 0; rest &= rest - 1) {
      Digit carry{};
      std::size_t from = 0;
      for (std::size_t d = lowest_bit(rest); d < n_digits; ++d) {
        Digit sum{};
        std::memcpy(&sum, sums + d * kVectorWords + w, sizeof sum);
        add_digits(sum, from < n_own ? own[from++] : Digit{}, carry);
        std::memcpy(sums + d * kVectorWords + w, &sum, sizeof sum);
      }
      for (overflow |= carry; from < n_own; ++from) overflow |= own[from];
    }
    std::memcpy(sums + n_digits * kVectorWords + w, &overflow, sizeof overflow);
  }
}

namespace portable {

void intersect(const Word* a, const Word* b, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; ++w) out[w] = a[w] & b[w];
}

std::uint64_t count_common(const Word* a, const Word* b, std::size_t words) {
  return count_common_loop(a, b, words);
}

void count_weighted(const Word* rows, const Word* shifts, std::size_t words,
                    const Word* const* sets, std::size_t n_sets, Counts* out) {
  count_weighted_loop(rows, shifts, words, sets, n_sets, out);
}

std::size_t find_common(const Word* const* sets, std::size_t n_sets, std::size_t first,
                        Word vectors, CommonWord* out) {
  std::size_t n_found = 0;
  for (; vectors != 0; vectors &= vectors - 1) {
    const std::size_t w = first + lowest_bit(vectors) * kVectorWords;
    std::array<Word, kVectorWords> common;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    common.fill(~Word{0});
    for (std::size_t s = 0; s < n_sets; ++s) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kVectorWords; ++i) common[i] &= sets[s][w + i];
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectorWords; ++i) {
      out[n_found] = {w + i, common[i]};
      n_found += common[i] != 0 ? 1 : 0;
    }
  }
  return n_found;
}

void compress(const Word* const* sets, std::size_t n_sets, Compression plan, Word* const* out) {
  compress_loop(sets, n_sets, plan, out);
}

void translate(const int* codes, std::size_t n, CodeTable table, std::uint32_t* out) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < n; ++i) out[i] = table(codes[i]);
}

// Going down the words, neighbouring stores never wait for each other.
void mark_codes(const std::uint32_t* codes, std::size_t n, CodeMarks marks) {
  for (std::size_t bit = 0; bit < std::min(n, kWordBits); ++bit) {
    for (std::size_t i = bit, w = marks.first_word; i < n; i += kWordBits, ++w) {
      marks.sets[codes[i]][w] |= Word{1} << bit;
    }
  }
}

void add_rows(WeightedRows added, std::size_t n_digits, Word* sums) {
  using Digit = Word __attribute__((vector_size(16)));
  add_rows_loop<Digit>(added, n_digits, sums);
}

NestedCounts count_listed(const CommonWord* listed, std::size_t n, const Word* outer,
                          const Word* inner) {
  return count_listed_loop(listed, n, outer, inner);
}

}  // namespace portable

#if defined(__x86_64__)
namespace popcnt {
#define DRUID_POPCNT __attribute__((target("popcnt")))

DRUID_POPCNT std::uint64_t count_common(const Word* a, const Word* b, std::size_t words) {
  return count_common_loop(a, b, words);
}

DRUID_POPCNT void count_weighted(const Word* rows, const Word* shifts, std::size_t words,
                                 const Word* const* sets, std::size_t n_sets, Counts* out) {
  count_weighted_loop(rows, shifts, words, sets, n_sets, out);
}

DRUID_POPCNT void compress(const Word* const* sets, std::size_t n_sets, Compression plan,
                           Word* const* out) {
  compress_loop(sets, n_sets, plan, out);
}

DRUID_POPCNT NestedCounts count_listed(const CommonWord* listed, std::size_t n, const Word* outer,
                                       const Word* inner) {
  return count_listed_loop(listed, n, outer, inner);
}

}  // namespace popcnt
#endif

// MinGW does not align the stack for AVX spills, so Windows stays on scalar POPCNT.
#if defined(__x86_64__) && !defined(_WIN32)
#define DRUID_VECTOR_KERNELS

namespace avx2 {
#define DRUID_AVX2 __attribute__((target("avx2,bmi2,popcnt")))

constexpr std::size_t kLanes = 4;

DRUID_AVX2 DRUID_INLINE __m256i load(const Word* words) {
  return _mm256_load_si256(reinterpret_cast<const __m256i*>(words));
}

DRUID_AVX2 DRUID_INLINE void store(__m256i lanes, Word* words) {
  _mm256_store_si256(reinterpret_cast<__m256i*>(words), lanes);
}

// Looks up the bit count of each half byte. One table counts up from 4 and the other down, so the
// instruction that sums each word's differences adds the two halves as well.
DRUID_AVX2 DRUID_INLINE __m256i popcount_lanes(__m256i low_halves, __m256i high_halves) {
  const __m256i counts = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1,
                                          2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
  const __m256i four = _mm256_set1_epi8(4);
  return _mm256_sad_epu8(_mm256_shuffle_epi8(_mm256_add_epi8(four, counts), low_halves),
                         _mm256_shuffle_epi8(_mm256_sub_epi8(four, counts), high_halves));
}

DRUID_AVX2 DRUID_INLINE std::uint64_t sum_lanes(__m256i lanes) {
  const __m128i half =
      _mm_add_epi64(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
  return static_cast<Word>(_mm_cvtsi128_si64(_mm_add_epi64(half, _mm_unpackhi_epi64(half, half))));
}

DRUID_AVX2 void intersect(const Word* a, const Word* b, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; w += kLanes) store(load(a + w) & load(b + w), out + w);
}

// Several sets at a time share the work on the rows and the shifts.
template <std::size_t kSets>
DRUID_AVX2 DRUID_INLINE void count_batch(const Word* rows, const Word* shifts, std::size_t words,
                                         const Word* const* sets, Counts* out) {
  const __m256i half = _mm256_set1_epi8(0x0f);
  __m256i totals[kSets] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the attributes
  for (std::size_t w = 0; w < words; w += kLanes) {
    const __m256i low_rows = load(rows + w) & half;
    const __m256i high_rows = _mm256_srli_epi16(load(rows + w), 4) & half;
    const __m256i shift_lanes = load(shifts + w);
#pragma GCC unroll 4
    for (std::size_t s = 0; s < kSets; ++s) {
      const __m256i set = load(sets[s] + w);
      const __m256i common = popcount_lanes(set & low_rows, _mm256_srli_epi16(set, 4) & high_rows);
      totals[s] = _mm256_add_epi64(totals[s], _mm256_sllv_epi64(common, shift_lanes));
    }
  }
#pragma GCC unroll 4
  for (std::size_t s = 0; s < kSets; ++s) out[s].packed = sum_lanes(totals[s]);
}

DRUID_AVX2 void count_weighted(const Word* rows, const Word* shifts, std::size_t words,
                               const Word* const* sets, std::size_t n_sets, Counts* out) {
  std::size_t s = 0;
  for (; s + 4 <= n_sets; s += 4) count_batch<4>(rows, shifts, words, sets + s, out + s);
  for (; s + 2 <= n_sets; s += 2) count_batch<2>(rows, shifts, words, sets + s, out + s);
  if (s < n_sets) count_batch<1>(rows, shifts, words, sets + s, out + s);
}

DRUID_AVX2 DRUID_INLINE Word mark_empty(__m256i words) {
  const __m256i is_empty = _mm256_cmpeq_epi64(words, _mm256_setzero_si256());
  return static_cast<Word>(_mm256_movemask_pd(_mm256_castsi256_pd(is_empty)));
}

DRUID_AVX2 std::size_t find_common(const Word* const* sets, std::size_t n_sets, std::size_t first,
                                   Word vectors, CommonWord* out) {
  std::size_t n_found = 0;
  for (; vectors != 0; vectors &= vectors - 1) {
    const std::size_t w = first + lowest_bit(vectors) * kVectorWords;
    __m256i low = load(sets[0] + w);
    __m256i high = load(sets[0] + w + kLanes);
    for (std::size_t s = 1; s < n_sets; ++s) {
      low &= load(sets[s] + w);
      high &= load(sets[s] + w + kLanes);
    }
    const Word empty = mark_empty(low) | mark_empty(high) << kLanes;
    alignas(__m256i) Word common[kVectorWords];  // NOLINT(modernize-avoid-c-arrays): unfilled
    store(low, common);
    store(high, common + kLanes);
    for (Word rest = ~empty % (1U << kVectorWords); rest != 0; rest &= rest - 1) {
      out[n_found++] = {w + lowest_bit(rest), common[lowest_bit(rest)]};
    }
  }
  return n_found;
}

template <std::size_t kSets>
DRUID_AVX2 DRUID_INLINE void compress_batch(const Word* const* sets, Compression plan,
                                            Word* const* out) {
  BitAppender<kSets> appender(out);
  for (std::size_t w = 0; w < plan.words; ++w) {
    std::array<Word, kSets> bits{};
#pragma GCC unroll 4
    for (std::size_t s = 0; s < kSets; ++s) bits[s] = _pext_u64(sets[s][w], plan.mask[w]);
    appender.append(bits, plan.starts[w], plan.starts[w + 1]);
  }
  appender.close(plan.starts[plan.words] / kWordBits);
}

DRUID_AVX2 void compress(const Word* const* sets, std::size_t n_sets, Compression plan,
                         Word* const* out) {
  std::size_t s = 0;
  for (; s + 4 <= n_sets; s += 4) compress_batch<4>(sets + s, plan, out + s);
  for (; s < n_sets; ++s) compress_batch<1>(sets + s, plan, out + s);
}

// A table that fits in a register is looked up by a shuffle.
DRUID_AVX2 void translate(const int* codes, std::size_t n, CodeTable table, std::uint32_t* out) {
  constexpr std::size_t kCodes = 2 * kLanes;
  std::size_t i = 0;
  if (table.last < kCodes) {
    __m256i values = _mm256_setzero_si256();
    std::memcpy(&values, table.values, (table.last + 1) * sizeof(std::uint32_t));
    const __m256i first = _mm256_set1_epi32(static_cast<int>(table.first_code));
    const __m256i last = _mm256_set1_epi32(static_cast<int>(table.last));
    for (; i + kCodes <= n; i += kCodes) {
      const __m256i own = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(codes + i));
      const __m256i places = _mm256_min_epu32(_mm256_sub_epi32(own, first), last);
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i),
                          _mm256_permutevar8x32_epi32(values, places));
    }
    _mm256_zeroupper();
  }
  portable::translate(codes + i, n - i, table, out + i);
}

// 32 small codes as bytes.
DRUID_AVX2 DRUID_INLINE __m256i narrow(const std::uint32_t* codes) {
  const auto* const from = reinterpret_cast<const __m256i*>(codes);
  const __m256i low = _mm256_packs_epi32(_mm256_loadu_si256(from), _mm256_loadu_si256(from + 1));
  const __m256i high =
      _mm256_packs_epi32(_mm256_loadu_si256(from + 2), _mm256_loadu_si256(from + 3));
  return _mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high),
                                     _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

DRUID_AVX2 DRUID_INLINE Word mark_equal(__m256i bytes, __m256i code) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, code)));
}

// With few sets, a word's codes are narrowed to bytes and compared with that of each.
DRUID_AVX2 void mark_codes(const std::uint32_t* codes, std::size_t n, CodeMarks marks) {
  constexpr std::size_t kFewSets = 33;
  for (; marks.n_sets <= kFewSets && n >= kWordBits; n -= kWordBits, codes += kWordBits) {
    const __m256i low = narrow(codes);
    const __m256i high = narrow(codes + kWordBits / 2);
    __m256i code = _mm256_setzero_si256();
    for (std::size_t s = 0; s < marks.n_sets; ++s) {
      marks.sets[s][marks.first_word] = mark_equal(low, code) | mark_equal(high, code)
                                                                    << kWordBits / 2;
      code = _mm256_add_epi8(code, _mm256_set1_epi8(1));
    }
    ++marks.first_word;
  }
  _mm256_zeroupper();
  portable::mark_codes(codes, n, marks);
}

DRUID_AVX2 void add_rows(WeightedRows added, std::size_t n_digits, Word* sums) {
  using Digit = Word __attribute__((vector_size(32)));
  add_rows_loop<Digit>(added, n_digits, sums);
}

}  // namespace avx2

namespace avx512 {
#define DRUID_AVX512 __attribute__((target("avx512f,avx512vpopcntdq,avx2,bmi2,popcnt")))

// Operators on this type stand in for the intrinsics that set off GCC 12's false warnings.
using Lanes = Word __attribute__((vector_size(64), may_alias));

DRUID_AVX512 DRUID_INLINE Lanes load(const Word* words) {
  return *reinterpret_cast<const Lanes*>(words);
}

DRUID_AVX512 DRUID_INLINE Lanes popcount_lanes(Lanes words) {
  return reinterpret_cast<Lanes>(_mm512_popcnt_epi64(reinterpret_cast<__m512i>(words)));
}

DRUID_AVX512 DRUID_INLINE std::uint64_t sum_lanes(Lanes lanes) {
  using Half = Word __attribute__((vector_size(32)));
  const Half half =
      Half{lanes[0], lanes[1], lanes[2], lanes[3]} + Half{lanes[4], lanes[5], lanes[6], lanes[7]};
  return (half[0] + half[2]) + (half[1] + half[3]);
}

DRUID_AVX512 void intersect(const Word* a, const Word* b, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; w += kVectorWords) {
    *reinterpret_cast<Lanes*>(out + w) = load(a + w) & load(b + w);
  }
}

DRUID_AVX512 std::uint64_t count_common(const Word* a, const Word* b, std::size_t words) {
  Lanes total{};
  for (std::size_t w = 0; w < words; w += kVectorWords) {
    total += popcount_lanes(load(a + w) & load(b + w));
  }
  return sum_lanes(total);
}

// Several sets at a time share the loads of the rows and the shifts.
template <std::size_t kSets>
DRUID_AVX512 DRUID_INLINE void count_batch(const Word* rows, const Word* shifts, std::size_t words,
                                           const Word* const* sets, Counts* out) {
  Lanes totals[kSets] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the attributes
  for (std::size_t w = 0; w < words; w += kVectorWords) {
    const Lanes row_lanes = load(rows + w);
    const Lanes shift_lanes = load(shifts + w);
#pragma GCC unroll 4
    for (std::size_t s = 0; s < kSets; ++s) {
      totals[s] += popcount_lanes(row_lanes & load(sets[s] + w)) << shift_lanes;
    }
  }
#pragma GCC unroll 4
  for (std::size_t s = 0; s < kSets; ++s) out[s].packed = sum_lanes(totals[s]);
}

DRUID_AVX512 void count_weighted(const Word* rows, const Word* shifts, std::size_t words,
                                 const Word* const* sets, std::size_t n_sets, Counts* out) {
  std::size_t s = 0;
  for (; s + 4 <= n_sets; s += 4) count_batch<4>(rows, shifts, words, sets + s, out + s);
  for (; s + 2 <= n_sets; s += 2) count_batch<2>(rows, shifts, words, sets + s, out + s);
  if (s < n_sets) count_batch<1>(rows, shifts, words, sets + s, out + s);
}

DRUID_AVX512 std::size_t find_common(const Word* const* sets, std::size_t n_sets, std::size_t first,
                                     Word vectors, CommonWord* out) {
  std::size_t n_found = 0;
  for (; vectors != 0; vectors &= vectors - 1) {
    const std::size_t w = first + lowest_bit(vectors) * kVectorWords;
    Lanes common = load(sets[0] + w);
    for (std::size_t s = 1; s < n_sets; ++s) common &= load(sets[s] + w);
    const auto lanes = reinterpret_cast<__m512i>(common);
    for (Word rest = _mm512_test_epi64_mask(lanes, lanes); rest != 0; rest &= rest - 1) {
      out[n_found++] = {w + lowest_bit(rest), common[lowest_bit(rest)]};
    }
  }
  return n_found;
}

DRUID_AVX512 void translate(const int* codes, std::size_t n, CodeTable table, std::uint32_t* out) {
  using Codes = std::uint32_t __attribute__((vector_size(64)));
  constexpr std::size_t kCodes = 2 * kVectorWords;
  std::size_t i = 0;
  if (table.last < 2 * kCodes) {
    __m512i values[2] = {};  // NOLINT(modernize-avoid-c-arrays): std::array drops the attributes
    std::memcpy(values, table.values, (table.last + 1) * sizeof(std::uint32_t));
    for (; i + kCodes <= n; i += kCodes) {
      const Codes own = reinterpret_cast<Codes>(_mm512_loadu_si512(codes + i)) - table.first_code;
      const auto places = reinterpret_cast<__m512i>(own < table.last ? own : table.last);
      _mm512_storeu_si512(out + i, _mm512_permutex2var_epi32(values[0], places, values[1]));
    }
    _mm256_zeroupper();
  }
  portable::translate(codes + i, n - i, table, out + i);
}

DRUID_AVX512 void add_rows(WeightedRows added, std::size_t n_digits, Word* sums) {
  using Digit = Word __attribute__((vector_size(64)));
  add_rows_loop<Digit>(added, n_digits, sums);
}

}  // namespace avx512
#endif

std::vector<Kernels> detect_kernels() {
  std::vector<Kernels> found{{"portable", portable::intersect, portable::count_common,
                              portable::count_weighted, portable::find_common, portable::compress,
                              1, 20, portable::translate, portable::mark_codes, portable::add_rows,
                              portable::count_listed}};
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("popcnt")) return found;
  found.push_back({"popcnt", portable::intersect, popcnt::count_common, popcnt::count_weighted,
                   portable::find_common, popcnt::compress, 0.4, 30, portable::translate,
                   portable::mark_codes, portable::add_rows, popcnt::count_listed});
#endif
#if defined(DRUID_VECTOR_KERNELS)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return found;
  // AMD's PEXT was microcoded until Zen 3.
  const bool slow_pext = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
  found.push_back({"avx2", avx2::intersect, popcnt::count_common, avx2::count_weighted,
                   avx2::find_common, slow_pext ? popcnt::compress : avx2::compress, 0.2,
                   slow_pext ? 50.0 : 8.0, avx2::translate, avx2::mark_codes, avx2::add_rows,
                   popcnt::count_listed});
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vpopcntdq")) {
    return found;
  }
  found.push_back({"avx512", avx512::intersect, avx512::count_common, avx512::count_weighted,
                   avx512::find_common, avx2::compress, 0.05, 24, avx512::translate,
                   avx2::mark_codes, avx512::add_rows, popcnt::count_listed});
#endif
  return found;
}

}  // namespace

const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> found = detect_kernels();
  return found;
}

}  // namespace druid
