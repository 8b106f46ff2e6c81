#include "core/bins.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace druid {
namespace {

// Enough neighbours to show a number's copies, and how far the next value is.
constexpr std::ptrdiff_t kNear = kMostCopies + 2;

// The values near `point`. Only its nearest numbers count, so that every source of them agrees.
std::vector<Copies> values_near(const std::vector<NumberCount>& tally, double point, Scale scale) {
  const auto at = std::partition_point(
      tally.begin(), tally.end(), [&](const NumberCount& count) { return count.number < point; });
  return merge_copies(
      {at - std::min(kNear, at - tally.begin()), at + std::min(kNear, tally.end() - at)}, scale);
}

std::vector<Copies>::const_iterator first_reaching(const std::vector<Copies>& values,
                                                   double point) {
  return std::partition_point(values.begin(), values.end(),
                              [&](const Copies& value) { return value.high < point; });
}

// Moves each cut that falls among the copies of one number below them all, and sorts the cuts.
void keep_copies_together(std::vector<double>& cuts, Distribution& distribution, Scale scale) {
  const std::vector<NumberCount> tally = distribution.around(cuts, kNear);
  for (double& cut : cuts) {
    const std::vector<Copies> values = values_near(tally, cut, scale);
    const auto value = first_reaching(values, cut);
    if (value == values.end() || value->low > cut || value->low == value->high) continue;
    // A round cut just at the lowest copy parts nothing.
    if (value->low == cut && roundness(cut) > 0) continue;
    cut = value == values.begin() ? value->low
                                  : roundest_between((value - 1)->high, value->low, scale);
  }
  std::sort(cuts.begin(), cuts.end());
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
}

struct Dominant {
  Copies value;
  double below;
};

// A value that fills most rows is the median.
std::optional<Dominant> find_dominant(Distribution& distribution, Scale scale) {
  const double total = distribution.total();
  const RankFinder::Ranked middle = distribution.locate(std::floor(total / 2) + 1);
  Dominant found{{middle.number, middle.number, middle.rows}, middle.below};
  // A median that hardly any row holds is not worth the search for its copies.
  constexpr double kRare = 1e-3;
  if (middle.rows >= kRare * total) {
    const std::vector<NumberCount> tally = distribution.around({middle.number}, kNear);
    const std::vector<Copies> values = values_near(tally, middle.number, scale);
    if (!values.empty()) found.value = *first_reaching(values, middle.number);
    for (const auto& [number, rows] : tally) {
      if (number >= found.value.low && number < middle.number) found.below -= rows;
    }
  }
  if (found.value.rows <= total / 2) return std::nullopt;
  return found;
}

void start_level_at(Cuts& cuts, double point) {
  cuts.points.push_back(point);
  cuts.slot_levels.insert(cuts.slot_levels.end(), 2, cuts.slot_levels.back() + 1);
}

// Takes a value into the level of the last point, which is its lowest copy.
void end_level_with(Cuts& cuts, const Copies& value, Level next) {
  if (value.low < value.high) {
    cuts.points.push_back(value.high);
    cuts.slot_levels.insert(cuts.slot_levels.end(), 2, Level{cuts.slot_levels.back()});
  }
  cuts.slot_levels.back() = next;
}

}  // namespace

std::optional<Cuts> cut_at_values(Distribution& distribution, Scale scale, std::size_t most) {
  const auto tally = distribution.few(most * kMostCopies);
  if (!tally) return std::nullopt;
  const std::vector<Copies> values = merge_copies(*tally, scale);
  if (values.size() > most) return std::nullopt;
  Cuts cuts{{}, {Cuts::kNoLevel}};
  for (Level level = 0; level < values.size(); ++level) {
    cuts.points.push_back(values[level].low);
    cuts.slot_levels.insert(cuts.slot_levels.end(), 2, level);
    end_level_with(cuts, values[level], Cuts::kNoLevel);
  }
  return cuts;
}

Cuts cut_at_quantiles(Distribution& distribution, Scale scale, std::size_t bins) {
  const std::optional<Dominant> dominant = find_dominant(distribution, scale);
  const double skipped = dominant ? dominant->value.rows : 0;
  const double n = distribution.total() - skipped;

  // Each cut may move by 6% of a bin to reach a round number.
  constexpr double kLeeway = 6;
  const double whole = 100 * as_double(bins);
  std::vector<double> ranks{1};
  for (std::size_t cut = 1; cut < bins; ++cut) {
    ranks.push_back(std::max(std::floor((100 * as_double(cut) - kLeeway) * n / whole), 1.0));
    ranks.push_back(std::floor((100 * as_double(cut) + kLeeway) * n / whole) + 1);
  }
  for (double& rank : ranks) rank += dominant && rank > dominant->below ? skipped : 0;
  const std::vector<double> bounds = distribution.at(ranks);

  std::vector<double> points;
  for (std::size_t i = 1; i < bounds.size(); i += 2) {
    const double low = bounds[i];
    const double high = bounds[i + 1];
    const double cut = std::isfinite(high) ? roundest_between(low, high, scale) : low;
    if (std::isfinite(cut)) points.push_back(cut);
  }
  keep_copies_together(points, distribution, scale);
  points.erase(points.begin(), std::upper_bound(points.begin(), points.end(), bounds.front()));
  if (dominant) {
    const auto at = std::lower_bound(points.begin(), points.end(), dominant->value.low);
    points.insert(points.erase(at, std::upper_bound(at, points.end(), dominant->value.high)),
                  dominant->value.low);
  }

  Cuts cuts;
  for (const double point : points) {
    start_level_at(cuts, point);
    if (dominant && point == dominant->value.low) {
      end_level_with(cuts, dominant->value, cuts.slot_levels.back() + 1);
    }
  }
  return cuts;
}

Cuts cut_at_points(Distribution& distribution, Scale scale, const std::vector<double>& points) {
  std::vector<double> moved = points;
  keep_copies_together(moved, distribution, scale);
  Cuts cuts;
  for (const double point : moved) start_level_at(cuts, point);
  return cuts;
}

}  // namespace druid
