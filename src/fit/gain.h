// How much it would help a model to treat two sets of rows differently.
#pragma once

#include <algorithm>
#include <cmath>

namespace druid::fit {

// The gradient and the curvature of the log likelihood, at one row or added up over several.
struct Slope {
  float gradient = 0;
  float curvature = 0;
};

struct alignas(16) Sums {
  double gradient = 0;
  double curvature = 0;

  Sums& operator+=(Slope slope) { return *this += Sums{slope.gradient, slope.curvature}; }
  Sums& operator+=(Sums other) {
    gradient += other.gradient;
    curvature += other.curvature;
    return *this;
  }
  friend Sums operator+(Sums a, Sums b) { return a += b; }
  friend Sums operator-(Sums a, Sums b) {
    return {a.gradient - b.gradient, a.curvature - b.curvature};
  }
  double size() const { return curvature; }
  bool is_empty() const { return curvature < 1e-7; }
  // The Newton step, held back so that a few rows do not sort to an end.
  double step() const { return gradient / (curvature + 0.5); }
};

// A gain is on the scale of a chi-squared statistic.
class Gain {
 public:
  // The score statistic, with a ridge on the new coefficient.
  static Gain quadratic(double ridge) { return {0, ridge}; }
  // The score statistic is far too bold in sparse cells. This is the likelihood ratio of the 2 by 2
  // table that would have these sums if the model gave every row the same `rate`. For a model with
  // no terms, that is the table itself.
  static Gain likelihood_ratio(double rate) { return {rate, 0}; }

  Gain score_only() const { return quadratic(ridge_); }

  // May be 0 if it is at most `bar`.
  double operator()(Sums a, Sums b, double bar = 0) const {
    const double curvature = a.curvature + b.curvature;
    const double cross = a.gradient * b.curvature - b.gradient * a.curvature;
    const double spread = (a.curvature * b.curvature + ridge_ * curvature) * curvature;
    // A likelihood ratio is at most twice Pearson's statistic.
    if (2 * cross * cross <= bar * spread || a.is_empty() || b.is_empty()) return 0;
    const double score = cross * cross / spread;
    return rate_ == 0 ? score : table_ratio(a, b, score, bar);
  }

 private:
  Gain(double rate, double ridge) : rate_(rate), ridge_(ridge) {}

  // Few splits get this far. Kept apart, it leaves the test above small enough to be inlined.
  [[gnu::noinline]] double table_ratio(Sums a, Sums b, double score, double bar) const {
    const auto hits = [&](Sums s) { return std::max(s.curvature / (1 - rate_) + s.gradient, 0.0); };
    const auto misses = [&](Sums s) { return std::max(s.curvature / rate_ - s.gradient, 0.0); };
    const double rows_a = hits(a) + misses(a);
    const double rows_b = hits(b) + misses(b);
    const double hit_share = (hits(a) + hits(b)) / (rows_a + rows_b);
    const double least = std::min(rows_a, rows_b) * std::min(hit_share, 1 - hit_share);
    if (score * (least + std::abs(hits(a) - rows_a * hit_share)) <= bar * least) return 0;
    const auto part = [](double seen, double expected) {
      return seen > 1e-9 * expected && expected > 0 ? seen * std::log(seen / expected) : 0;
    };
    return 2 * (part(hits(a), rows_a * hit_share) + part(misses(a), rows_a * (1 - hit_share)) +
                part(hits(b), rows_b * hit_share) + part(misses(b), rows_b * (1 - hit_share)));
  }

  double rate_;
  double ridge_;
};

}  // namespace druid::fit
