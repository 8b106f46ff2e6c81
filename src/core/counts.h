#pragma once

#include <algorithm>
#include <cstdint>

namespace druid {

__extension__ using Wide = unsigned __int128;

// Counts are below 2^63, and signed conversion is a single instruction.
template <typename Integer>
double as_double(Integer count) {
  return static_cast<double>(static_cast<std::int64_t>(count));
}

// A number of rows in each of two populations. Each is below 2^32, so both share one integer and
// one addition serves both.
struct Counts {
  static constexpr unsigned kBits = 32;

  std::uint64_t packed = 0;

  static Counts of(std::uint64_t first, std::uint64_t second) { return {first | second << kBits}; }

  std::uint64_t operator[](unsigned population) const {
    return static_cast<std::uint32_t>(packed >> (population * kBits));
  }
  bool none() const { return packed == 0; }
  bool reaches(Counts floor) const { return (*this)[0] >= floor[0] && (*this)[1] >= floor[1]; }

  Counts& operator+=(Counts other) {
    packed += other.packed;
    return *this;
  }
  friend Counts operator+(Counts a, Counts b) { return {a.packed + b.packed}; }
  friend Counts operator-(Counts a, Counts b) { return {a.packed - b.packed}; }
  friend bool operator==(Counts a, Counts b) { return a.packed == b.packed; }
  friend bool operator!=(Counts a, Counts b) { return a.packed != b.packed; }
};

inline Counts lesser_of_each(Counts a, Counts b) {
  return Counts::of(std::min(a[0], b[0]), std::min(a[1], b[1]));
}

// The rows that satisfy a rule's body and have its head's column known, and those among them that
// satisfy the head.
struct RuleCounts {
  Counts cases;
  Counts hits;

  // A population's confidence, times the cases of both.
  std::uint64_t scaled_confidence(unsigned population) const {
    return hits[population] * cases[1 - population];
  }
};

}  // namespace druid
