#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "learn/grow.h"
#include "learn/measures.h"

namespace druid::learn {

// Labels the rows of one class 0, and all others 1.
class OneAgainstRest {
 public:
  OneAgainstRest(const TrainingSet& data, Label label) : labels_(data.n_rows(), 1) {
    data.rows_of(label).for_each([&](std::size_t row) { labels_[row] = 0; });
  }
  Labelling weighted(const double* weights) const { return {labels_.data(), 2, weights}; }

 private:
  std::vector<Label> labels_;
};

enum class Measure : std::uint8_t { kAccuracy, kLaplace, kMEstimate, kFoilGain, kLikelihoodRatio };

struct Standards {
  Measure measure = Measure::kFoilGain;
  double min_hits = 1;
  double min_accuracy = 0;
  double m = 0;  // 0 stands for `m_for_class()`.
};

// Judges rules for one class against the rest (see grow.h). `base` is the empty rule.
template <Measure kMeasure>
class ClassJudge {
 public:
  ClassJudge(Standards standards, Coverage base, double n_classes)
      : standards_(standards), base_(base), n_classes_(n_classes) {}

  static TwoLabels width() { return {}; }
  static Label label(const double* /*counts*/) { return 0; }
  static bool is_relative() { return kMeasure == Measure::kFoilGain; }

  Score score(const double* counts, const double* parent, Score bar) const {
    const Coverage rule = coverage(counts);
    if (rule.hits < standards_.min_hits) return {};
    if (!is_relative()) return score(rule);
    // The gain is positive only above the parent's accuracy, and ln x <= x - 1 spares most logs.
    const Coverage from = coverage(parent);
    const double scale = rule.cases * from.hits;
    const double excess = rule.hits * from.cases - scale;
    constexpr double kLogOfTwo = 0.693147;
    if (rule.hits * excess <= std::max(bar.quality, 0.0) * kLogOfTwo * scale) return {};
    return {foil_gain(rule, from), rule.cases};
  }

  Score score(Coverage rule) const {
    if constexpr (kMeasure == Measure::kAccuracy) return {rule.accuracy(), rule.cases};
    if constexpr (kMeasure == Measure::kLaplace) return {laplace(rule, n_classes_), rule.cases};
    if constexpr (kMeasure == Measure::kMEstimate) {
      return {m_estimate(rule, standards_.m, base_.accuracy()), rule.cases};
    }
    if constexpr (kMeasure == Measure::kFoilGain) return {foil_gain(rule, base_), rule.cases};
    // The statistic is as high for a rule that avoids the class.
    if (rule.hits * base_.cases <= base_.hits * rule.cases) return {};
    const std::array<double, 2> counts{rule.hits, rule.errors()};
    const std::array<double, 2> totals{base_.hits, base_.errors()};
    return {likelihood_ratio(counts.data(), totals.data(), 2), rule.cases};
  }

  bool accepts(const double* counts) const { return accepts(coverage(counts)); }
  bool accepts(Coverage rule) const {
    return rule.hits >= standards_.min_hits && rule.accuracy() >= standards_.min_accuracy;
  }

  // Every measure rises with the hits and falls with the errors.
  Ceiling ceiling(const double* sure, const double* maybe, const double* parent) const {
    const std::array<double, 2> best{sure[0] + maybe[0], sure[1]};
    return {score(best.data(), parent, {}).quality, accepts(best.data()),
            is_relative() ? std::numeric_limits<double>::infinity()
                          : score(Coverage{best[0], best[0]}).quality};
  }

  bool could_beat(const double* counts, Score best) const {
    return counts[1] > 0 && (is_relative() || score(Coverage{counts[0], counts[0]}) > best);
  }

 private:
  static Coverage coverage(const double* counts) { return {counts[0] + counts[1], counts[0]}; }

  Standards standards_;
  Coverage base_;
  double n_classes_;
};

}  // namespace druid::learn
