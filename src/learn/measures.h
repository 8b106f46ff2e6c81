// The measures of a rule's quality.
#pragma once

#include <cmath>
#include <cstddef>

namespace druid::learn {

// The weight of the rows that a rule covers, and of those among them in its class.
struct Coverage {
  double cases = 0;
  double hits = 0;

  double errors() const { return cases - hits; }
  double accuracy() const { return hits / cases; }

  Coverage operator+(Coverage other) const { return {cases + other.cases, hits + other.hits}; }
  Coverage operator-(Coverage other) const { return {cases - other.cases, hits - other.hits}; }
  Coverage& operator+=(Coverage other) { return *this = *this + other; }
};

inline double laplace(Coverage rule, double n_classes) {
  return (rule.hits + 1) / (rule.cases + n_classes);
}

inline double m_estimate(Coverage rule, double m, double prior) {
  return (rule.hits + m * prior) / (rule.cases + m);
}

// With a fixed m, a lucky sliver of a region outscores the region, and ever more surely as rows are
// added. The root keeps pace with that luck, and the share bounds the number of rules.
inline double m_for_class(double class_cases) { return std::sqrt(class_cases) + class_cases / 100; }

inline double foil_gain(Coverage rule, Coverage parent) {
  if (rule.hits == 0) return 0;
  return rule.hits * std::log2(rule.hits * parent.cases / (rule.cases * parent.hits));
}

// With the natural logarithm, so that it follows a chi-squared distribution by chance.
inline double likelihood_ratio(const double* counts, const double* totals, std::size_t n_classes) {
  double cases = 0;
  double total = 0;
  for (std::size_t k = 0; k < n_classes; ++k) {
    cases += counts[k];
    total += totals[k];
  }
  double sum = 0;
  for (std::size_t k = 0; k < n_classes; ++k) {
    if (counts[k] > 0) sum += counts[k] * std::log(counts[k] * total / (cases * totals[k]));
  }
  return 2 * sum;
}

}  // namespace druid::learn
