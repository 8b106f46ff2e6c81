#include "fit/axis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace druid::fit {
namespace {

constexpr double kMissingWeight = 0.15;
constexpr double kIntervalWeight = 0.08;
constexpr double kLoneWeight = 0.07;
// Of the cuts' weight, what all share evenly. The landmarks have the rest.
constexpr double kEvenWeight = 0.2;

// The roundest cut within `reach` of a share of the rows, or else the nearest.
struct Landmark {
  double share;
  double reach;
  double weight;
};
// Each but the first has a mirror image in the upper half.
constexpr std::array<Landmark, 8> kLandmarks{{{0.5, 0.05, 0.2},
                                              {0.25, 0.05, 0.12},
                                              {0.375, 0.04, 0.07},
                                              {0.125, 0.04, 0.09},
                                              {0.06, 0.018, 0.05},
                                              {0.028, 0.009, 0.035},
                                              {0.012, 0.004, 0.02},
                                              {0.005, 0.002, 0.015}}};

double price_of(double weight) { return weight > 0 ? -std::log(weight) : kNotOffered; }

// The share of the rows below each code. A code with most of them, as 0 often has, counts for less.
std::vector<double> shares_below(const std::vector<Step>& steps) {
  double total = 0;
  for (const Step& step : steps) total += step.rows;
  std::vector<double> below{0};
  for (const Step& step : steps) {
    below.push_back(below.back() + std::min(step.rows, (total - step.rows) / 2));
  }
  const double top = below.back();
  for (double& share : below) share /= top;
  return below;
}

std::vector<double> landmark_weights(const std::vector<Step>& steps) {
  const std::vector<double> below = shares_below(steps);
  std::vector<double> weights(steps.size());
  const auto place = [&](double share, const Landmark& landmark) {
    const auto rank = [&](std::size_t c) {
      const double distance = std::abs(below[c] - share);
      return std::pair(distance <= landmark.reach ? steps[c].roundness : -1, -distance);
    };
    std::size_t best = 1;
    for (std::size_t c = 2; c < steps.size(); ++c) best = rank(c) > rank(best) ? c : best;
    weights[best] += landmark.weight;
  };
  for (const Landmark& landmark : kLandmarks) {
    place(landmark.share, landmark);
    if (landmark.share < 0.5) place(1 - landmark.share, landmark);
  }
  return weights;
}

// Gives the split at missing cells its weight, and returns what is left.
double price_missing(Axis& axis, bool has_missing) {
  if (!has_missing || axis.size == 0) return 1;
  const double weight = axis.size > 1 ? kMissingWeight : 1;
  axis.missing_price = price_of(weight);
  return 1 - weight;
}

Axis new_axis(std::size_t size, bool ordered) {
  Axis axis;
  axis.size = size;
  axis.ordered = ordered;
  axis.first_codes.resize(size + 1);
  std::iota(axis.first_codes.begin(), axis.first_codes.end(), 0);
  return axis;
}

Axis keep_cuts(const Axis& fine, const std::vector<bool>& is_kept) {
  Axis coarse = new_axis(0, true);
  coarse.first_codes.clear();
  coarse.missing_price = fine.missing_price;
  for (std::size_t c = 0; c < fine.size; ++c) {
    if (!is_kept[c]) continue;
    coarse.first_codes.push_back(static_cast<Code>(c));
    coarse.cut_prices.push_back(fine.cut_prices[c]);
    coarse.lone_prices.push_back(is_kept[c + 1] ? fine.lone_prices[c] : kNotOffered);
  }
  coarse.size = coarse.first_codes.size();
  coarse.first_codes.push_back(static_cast<Code>(fine.size));
  return coarse;
}

}  // namespace

Axes ordered_axes(const std::vector<Step>& steps, bool has_missing) {
  const std::size_t n = steps.size();
  Axis fine = new_axis(n, true);
  const double known_weight = price_missing(fine, has_missing);
  fine.cut_prices.assign(n, kNotOffered);
  fine.lone_prices = fine.end_prices = fine.cut_prices;
  std::vector<bool> is_kept(n + 1, true);
  if (n < 2) return {fine, keep_cuts(fine, is_kept)};

  const auto is_lone = [&](std::size_t c) { return n > 2 && steps[c].is_one_value; };
  double n_lone = 0;
  for (std::size_t c = 0; c < n; ++c) n_lone += is_lone(c) ? 1 : 0;
  const double lone_weight = n_lone > 0 ? kLoneWeight : 0;
  const double interval_weight = n > 2 ? kIntervalWeight : 0;
  const double cut_weight = known_weight * (1 - lone_weight - interval_weight);

  constexpr std::size_t kMostCoarseBins = 16;
  const std::vector<double> landmarks = landmark_weights(steps);
  for (std::size_t c = 0; c < n; ++c) {
    if (is_lone(c)) fine.lone_prices[c] = price_of(known_weight * lone_weight / n_lone);
    if (c == 0) continue;
    const double share =
        (1 - kEvenWeight) * landmarks[c] + kEvenWeight / static_cast<double>(n - 1);
    fine.cut_prices[c] = price_of(cut_weight * share);
    // The products of two different shares add up to at most a half.
    fine.end_prices[c] = price_of(std::sqrt(2 * known_weight * interval_weight) * share);
    const bool borders_spike = n_lone <= kMostCoarseBins && (is_lone(c) || is_lone(c - 1));
    is_kept[c] = n <= kMostCoarseBins || landmarks[c] > 0 || borders_spike;
  }
  return {fine, keep_cuts(fine, is_kept)};
}

Axes unordered_axes(std::size_t n_codes, std::size_t n_named, bool has_missing) {
  constexpr std::size_t kLongestSet = 12;
  constexpr std::size_t kMostCoarseLabels = 62;
  Axis fine = new_axis(n_codes, false);
  fine.n_named = n_named;
  const double known_weight = price_missing(fine, has_missing);

  // A set and its complement are one split, which pays as the shorter does.
  const std::size_t longest = std::min(n_codes / 2, kLongestSet);
  const auto size_weight = [](std::size_t size) { return 1 / static_cast<double>(size); };
  double all_sizes = 0;
  for (std::size_t size = 1; size <= longest; ++size) all_sizes += size_weight(size);
  fine.set_prices.assign(std::min(n_codes, kLongestSet) + 1, kNotOffered);
  double n_sets = 1;
  for (std::size_t size = 1; size <= longest; ++size) {
    n_sets *= static_cast<double>(n_codes - size + 1) / static_cast<double>(size);
    const double n_splits = 2 * size == n_codes ? n_sets / 2 : n_sets;
    fine.set_prices[size] = price_of(known_weight * size_weight(size) / all_sizes / n_splits);
    if (n_codes - size <= kLongestSet) fine.set_prices[n_codes - size] = fine.set_prices[size];
  }

  Axis coarse = fine;
  if (n_codes > kMostCoarseLabels + 1) {
    coarse.n_named = kMostCoarseLabels;
    coarse.size = kMostCoarseLabels + 1;
    coarse.first_codes.resize(coarse.size);
    coarse.first_codes.push_back(static_cast<Code>(n_codes));
  }
  return {fine, coarse};
}

}  // namespace druid::fit
