// Entropies and description lengths, in bits.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

#include "learn/measures.h"

namespace druid::learn {

// n log2 n. Most weights are small whole numbers, which are looked up.
class NLogN {
 public:
  NLogN() {
    for (std::size_t n = 1; n < table_.size(); ++n) table_[n] = compute(static_cast<double>(n));
  }

  double operator()(double n) const {
    if (n >= static_cast<double>(table_.size())) return compute(n);
    const auto whole = static_cast<int>(n);
    return whole == n ? table_[whole] : compute(n);
  }

  // The bits needed to give the labels of all the rows counted.
  template <typename Width>
  double label_bits(const double* counts, Width width) const {
    double total = 0;
    double parts = 0;
    for (std::size_t k = 0; k < width; ++k) {
      total += counts[k];
      parts += (*this)(counts[k]);
    }
    return (*this)(total)-parts;
  }

 private:
  static double compute(double n) { return n > 0 ? n * std::log2(n) : 0; }

  std::array<double, 4096> table_{};
};

inline const NLogN& n_log_n() {
  static const NLogN shared;
  return shared;
}

// The bits that pick k of n things, when each is expected with probability p.
inline double subset_bits(double n, double k, double p) {
  return (k > 0 ? -k * std::log2(p) : 0) - (k < n ? (n - k) * std::log2(1 - p) : 0);
}

// The bits that list a rule set's false positives and false negatives (Quinlan 1995). `base` is the
// empty rule. The larger of the covered and uncovered groups is coded on the expectation that
// `false_positive_share` of the errors are false positives.
inline double exception_bits(Coverage covered, Coverage base, double false_positive_share) {
  const double n_uncovered = base.cases - covered.cases;
  const double missed = base.hits - covered.hits;
  const double errors = covered.errors() + missed;
  const auto group = [](double n, double wrong, double expected) {
    return n > 0 ? subset_bits(n, wrong, expected < n ? expected / n : wrong / n) : 0;
  };
  const bool covers_most = covered.cases > n_uncovered;
  return std::log2(base.cases + 1) +
         group(covered.cases, covered.errors(),
               covers_most ? errors * false_positive_share : covered.errors()) +
         group(n_uncovered, missed, covers_most ? missed : errors * (1 - false_positive_share));
}

// Columns are seldom independent, so a theory is charged half of its bits.
constexpr double kTheoryWeight = 0.5;

}  // namespace druid::learn
