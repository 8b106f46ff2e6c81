#include "fit/cuts.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "core/number_tally.h"

namespace druid::fit {
namespace {

constexpr std::size_t kMostPoints = 200;

struct Value : Copies {
  bool is_spike = false;
};

void mark_spikes(std::vector<Value>& values, double total) {
  constexpr std::size_t kMostSpikes = 12;
  const double least_rows = std::max(5.0, total / 1000);
  const std::size_t n = values.size();
  std::vector<std::size_t> spikes;
  for (std::size_t i = 0; i < n && n > 2; ++i) {
    if (values[i].rows < least_rows) continue;
    // Among rounded values a few are common by chance, so a spike must tower over all near it.
    constexpr std::size_t kNear = 3;
    double beside = 2;
    for (std::size_t j = i - std::min(i, kNear); j <= std::min(i + kNear, n - 1); ++j) {
      if (j != i) beside = std::max(beside, values[j].rows);
    }
    const double outer_gap =
        i == 0 ? values[1].low - values[0].high : values[i].low - values[i - 1].high;
    const double inner_gap =
        i == 0 ? values[2].low - values[1].high : values[n - 2].low - values[n - 3].high;
    const bool stands_apart = (i == 0 || i + 1 == n) && outer_gap > 4 * inner_gap;
    if (values[i].rows > 4 * beside || stands_apart) spikes.push_back(i);
  }
  std::stable_sort(spikes.begin(), spikes.end(),
                   [&](std::size_t a, std::size_t b) { return values[a].rows > values[b].rows; });
  spikes.resize(std::min(spikes.size(), kMostSpikes));
  for (const std::size_t i : spikes) values[i].is_spike = true;
}

// Windows divide the rows evenly, and then halve toward each end.
int window_of(double share) {
  constexpr int kEven = 96;
  constexpr int kHalvings = 7;
  const double tail = std::min(share, 1 - share) * kEven;
  if (tail >= 1) return static_cast<int>(share * kEven);
  const int depth = -std::ilogb(std::max(tail, std::ldexp(1.0, -kHalvings)));
  return share < 0.5 ? -depth : kEven + depth;
}

// The lowest and the highest number of each population that has any, from the lowest.
std::vector<std::pair<double, double>> population_ranges(const std::vector<Part>& parts) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, double>> ranges(256, {kInfinity, -kInfinity});
  for (const Part& part : parts) {
    const Cells cells = part.table.columns.front().cells;
    for (std::size_t row = 0; row < part.table.n_rows; ++row) {
      const double number = cells.number(row);
      auto& [low, high] = ranges[part.population(row)];
      if (number < low) low = number;
      if (number > high) high = number;
    }
  }
  const auto is_empty = [](const auto& range) { return range.first > range.second; };
  ranges.erase(std::remove_if(ranges.begin(), ranges.end(), is_empty), ranges.end());
  std::sort(ranges.begin(), ranges.end());
  return ranges;
}

}  // namespace

Cuts choose_cuts(const std::vector<Part>& parts, Scale scale, Runtime& runtime) {
  std::vector<NumberCells> numbers;
  numbers.reserve(parts.size());
  for (const Part& part : parts) {
    numbers.push_back({part.table.columns.front().cells, part.table.n_rows, part.frequencies});
  }
  std::vector<Value> values;
  for (const Copies& copies : merge_copies(sketch_numbers(numbers, runtime), scale)) {
    values.push_back({copies});
  }
  double total = 0;
  for (const Value& value : values) total += value.rows;
  mark_spikes(values, total);

  // For each point, whether a level starts at it and whether one ends with it.
  std::map<double, std::pair<bool, bool>> points;
  const auto cut_between = [&](double low, double high) {
    points[roundest_between(low, high, scale)].first = true;
  };
  double spread = 0;
  for (const Value& value : values) spread += value.is_spike ? 0 : value.rows;
  double below = 0;
  for (std::size_t i = 0; i < values.size();) {
    if (values[i].is_spike) {
      points[values[i].low].first = true;
      points[values[i++].high].second = true;
      continue;
    }
    const std::size_t first = i;
    const int window = window_of((below + values[i].rows) / spread);
    do {
      below += values[i++].rows;
    } while (i + 1 < values.size() && !values[i].is_spike && !values[i + 1].is_spike &&
             window_of((below + values[i].rows) / spread) == window);
    if (i == values.size() || values[i].is_spike) continue;
    // A cut among the copies of one number moves below them all.
    const double cut = roundest_between(values[first].high, values[i].low, scale);
    std::size_t above = first + 1;
    while (values[above].high < cut) ++above;
    if (values[above].low < cut) {
      cut_between(values[above - 1].high, values[above].low);
    } else {
      points[cut].first = true;
    }
  }
  const std::vector<std::pair<double, double>> ranges = population_ranges(parts);
  double reached = ranges.empty() ? 0 : ranges.front().second;
  for (const auto& [low, high] : ranges) {
    if (low > reached && points.size() < kMostPoints) cut_between(reached, low);
    reached = std::max(reached, high);
  }

  Cuts cuts;
  for (const auto& [point, role] : points) {
    cuts.points.push_back(point);
    cuts.slot_levels.push_back(cuts.slot_levels.back() + (role.first ? 1 : 0));
    cuts.slot_levels.push_back(cuts.slot_levels.back() + (role.second ? 1 : 0));
  }
  return cuts;
}

}  // namespace druid::fit
