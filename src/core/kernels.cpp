#include "core/kernels.h"

#include <array>
#include <cstring>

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

// Writes `bits` at `start`, and returns what the word at `next_start` holds so far. Carrying that
// word in a register keeps stores off the loop's critical path.
DRUID_INLINE Word append_bits(Word pending, Word bits, std::uint32_t start,
                              std::uint32_t next_start, Word* out) {
  const std::size_t word = start / kWordBits;
  const std::size_t offset = start % kWordBits;
  const Word low = pending | bits << offset;
  const Word high = bits >> 1U >> (kWordBits - 1 - offset);
  out[word] = low;
  out[word + 1] = high;
  const std::size_t step = next_start / kWordBits - word;
  return (low & -static_cast<Word>(step == 0)) | (high & -static_cast<Word>(step == 1));
}

DRUID_INLINE void compress_loop(const Word* set, const Word* mask, const std::uint32_t* starts,
                                std::size_t words, Word* out) {
  Word pending = 0;
  for (std::size_t w = 0; w < words; ++w) {
    Word bits = 0;
    for (Word rest = set[w] & mask[w]; rest != 0; rest &= rest - 1) {
      bits |= Word{1} << popcount(mask[w] & ~rest & (rest - 1));
    }
    pending = append_bits(pending, bits, starts[w], starts[w + 1], out);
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

void compress(const Word* set, const Word* mask, const std::uint32_t* starts, std::size_t words,
              Word* out) {
  compress_loop(set, mask, starts, words, out);
}

void translate(const int* codes, std::size_t n, CodeTable table, std::uint32_t* out) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < n; ++i) out[i] = table(codes[i]);
}

void mark_up_to(const std::uint32_t* codes, std::size_t words, std::size_t n_edges,
                Word* const* below) {
  for (std::size_t i = 0; i < words * kWordBits; ++i) {
    below[codes[i]][i / kWordBits] |= Word{1} << i % kWordBits;
  }
  for (std::size_t e = 1; e < n_edges; ++e) {
    for (std::size_t w = 0; w < words; ++w) below[e][w] |= below[e - 1][w];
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

DRUID_POPCNT void compress(const Word* set, const Word* mask, const std::uint32_t* starts,
                           std::size_t words, Word* out) {
  compress_loop(set, mask, starts, words, out);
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

// Looks up each half byte's bit count, then sums the bytes of each word.
DRUID_AVX2 DRUID_INLINE __m256i popcount_lanes(__m256i words) {
  const __m256i table = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1, 2,
                                         1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
  const __m256i nibble = _mm256_set1_epi8(0x0f);
  const __m256i low = _mm256_shuffle_epi8(table, words & nibble);
  const __m256i high = _mm256_shuffle_epi8(table, _mm256_srli_epi16(words, 4) & nibble);
  return _mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256());
}

DRUID_AVX2 DRUID_INLINE std::uint64_t sum_lanes(__m256i lanes) {
  return static_cast<Word>(lanes[0]) + static_cast<Word>(lanes[1]) + static_cast<Word>(lanes[2]) +
         static_cast<Word>(lanes[3]);
}

DRUID_AVX2 void intersect(const Word* a, const Word* b, std::size_t words, Word* out) {
  for (std::size_t w = 0; w < words; w += kLanes) {
    _mm256_store_si256(reinterpret_cast<__m256i*>(out + w), load(a + w) & load(b + w));
  }
}

DRUID_AVX2 void count_weighted(const Word* rows, const Word* shifts, std::size_t words,
                               const Word* const* sets, std::size_t n_sets, Counts* out) {
  for (std::size_t s = 0; s < n_sets; ++s) {
    __m256i total = _mm256_setzero_si256();
    for (std::size_t w = 0; w < words; w += kLanes) {
      const __m256i common = popcount_lanes(load(rows + w) & load(sets[s] + w));
      total = _mm256_add_epi64(total, _mm256_sllv_epi64(common, load(shifts + w)));
    }
    out[s].packed = sum_lanes(total);
  }
}

DRUID_AVX2 void compress(const Word* set, const Word* mask, const std::uint32_t* starts,
                         std::size_t words, Word* out) {
  Word pending = 0;
  for (std::size_t w = 0; w < words; ++w) {
    pending = append_bits(pending, _pext_u64(set[w], mask[w]), starts[w], starts[w + 1], out);
  }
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

DRUID_AVX2 DRUID_INLINE Word mark_above(__m256i bytes, __m256i edge) {
  return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, edge)));
}

// With few edges, a word's codes are narrowed to bytes and compared with each.
DRUID_AVX2 void mark_up_to(const std::uint32_t* codes, std::size_t words, std::size_t n_edges,
                           Word* const* below) {
  constexpr std::size_t kFewEdges = 32;
  if (n_edges > kFewEdges) return portable::mark_up_to(codes, words, n_edges, below);
  for (std::size_t w = 0; w < words; ++w) {
    const __m256i low = narrow(codes + w * kWordBits);
    const __m256i high = narrow(codes + w * kWordBits + kWordBits / 2);
    for (std::size_t e = 0; e < n_edges; ++e) {
      const __m256i edge = _mm256_set1_epi8(static_cast<char>(e));
      below[e][w] = ~(mark_above(low, edge) | mark_above(high, edge) << kWordBits / 2);
    }
  }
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
                              20, portable::translate, portable::mark_up_to, portable::add_rows,
                              portable::count_listed}};
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("popcnt")) return found;
  found.push_back({"popcnt", portable::intersect, popcnt::count_common, popcnt::count_weighted,
                   portable::find_common, popcnt::compress, 30, portable::translate,
                   portable::mark_up_to, portable::add_rows, popcnt::count_listed});
#endif
#if defined(DRUID_VECTOR_KERNELS)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return found;
  // AMD's PEXT was microcoded until Zen 3.
  const bool slow_pext = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
  found.push_back({"avx2", avx2::intersect, popcnt::count_common, avx2::count_weighted,
                   portable::find_common, slow_pext ? popcnt::compress : avx2::compress,
                   slow_pext ? 50.0 : 8.0, avx2::translate, avx2::mark_up_to, avx2::add_rows,
                   popcnt::count_listed});
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512vpopcntdq")) {
    return found;
  }
  found.push_back({"avx512", avx512::intersect, avx512::count_common, avx512::count_weighted,
                   avx512::find_common, avx2::compress, 24, avx512::translate, avx2::mark_up_to,
                   avx512::add_rows, popcnt::count_listed});
#endif
  return found;
}

}  // namespace

const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> found = detect_kernels();
  return found;
}

}  // namespace druid
