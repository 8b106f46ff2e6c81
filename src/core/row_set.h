#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "core/kernels.h"

namespace druid {

template <typename T>
struct VectorAlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{kVectorWords * sizeof(Word)};

  VectorAlignedAllocator() = default;
  template <typename U>
  explicit VectorAlignedAllocator(const VectorAlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t n) { return static_cast<T*>(::operator new(n * sizeof(T), kAlignment)); }
  void deallocate(T* memory, std::size_t /*n*/) { ::operator delete(memory, kAlignment); }
  bool operator==(VectorAlignedAllocator /*other*/) const { return true; }
  bool operator!=(VectorAlignedAllocator /*other*/) const { return false; }
};

using AlignedWords = std::vector<Word, VectorAlignedAllocator<Word>>;

constexpr std::size_t divide_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit; }
constexpr std::size_t round_up(std::size_t n, std::size_t unit) {
  return divide_up(n, unit) * unit;
}

// Calls visit(row), in order, for the rows whose `bits` are set in word number `word` of a set.
template <typename Visit>
void for_each_in_word(std::size_t word, Word bits, Visit&& visit) {
  for (; bits != 0; bits &= bits - 1) visit(word * kWordBits + lowest_bit(bits));
}

// A set of rows, one bit each. Sets that are combined must span the same number of rows.
class RowSet {
 public:
  RowSet() = default;
  explicit RowSet(std::size_t n_rows) : words_(words_for(n_rows)) {}

  static RowSet all(std::size_t n_rows) {
    RowSet set(n_rows);
    set.insert_run(0, n_rows);
    return set;
  }
  static std::size_t words_for(std::size_t n_rows) {
    return round_up(divide_up(n_rows, kWordBits), kVectorWords);
  }

  // Empties the set and makes it span n_rows, keeping its memory.
  void reset(std::size_t n_rows) {
    std::fill_n(words(), std::min(n_words(), words_for(n_rows)), 0);
    words_.resize(words_for(n_rows));
  }

  bool contains(std::size_t row) const { return (words_[row / kWordBits] & bit(row)) != 0; }
  void insert(std::size_t row) { words_[row / kWordBits] |= bit(row); }
  void erase(std::size_t row) { words_[row / kWordBits] &= ~bit(row); }
  // Inserts n rows from the start of a word.
  void insert_run(std::size_t first_word, std::size_t n) {
    std::fill_n(words() + first_word, n / kWordBits, ~Word{0});
    if (n % kWordBits != 0) words_[first_word + n / kWordBits] |= bit(n) - 1;
  }

  void assign_intersection(const RowSet& a, const RowSet& b) {
    words_.resize(a.n_words());
    kernels().intersect(a.words(), b.words(), n_words(), words());
  }
  RowSet& operator&=(const RowSet& other) {
    assign_intersection(*this, other);
    return *this;
  }
  RowSet& operator|=(const RowSet& other) {
    for (std::size_t w = 0; w < n_words(); ++w) words_[w] |= other.words_[w];
    return *this;
  }
  RowSet& operator^=(const RowSet& other) {
    for (std::size_t w = 0; w < n_words(); ++w) words_[w] ^= other.words_[w];
    return *this;
  }
  RowSet& operator-=(const RowSet& other) {
    for (std::size_t w = 0; w < n_words(); ++w) words_[w] &= ~other.words_[w];
    return *this;
  }

  std::size_t count_common(const RowSet& other) const {
    return kernels().count_common(words(), other.words(), n_words());
  }
  std::size_t count() const { return count_common(*this); }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t w = 0; w < n_words(); ++w) for_each_in_word(w, words_[w], visit);
  }

  std::size_t n_words() const { return words_.size(); }
  const Word* words() const { return words_.data(); }
  Word* words() { return words_.data(); }

 private:
  static Word bit(std::size_t row) { return Word{1} << (row % kWordBits); }

  AlignedWords words_;
};

}  // namespace druid
