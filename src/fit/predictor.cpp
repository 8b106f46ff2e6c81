#include "fit/predictor.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/round_numbers.h"

namespace druid::fit {
namespace {

constexpr std::size_t kMostCodes = 254;

// The numbers that bound each level of a numeric column. An end level has its inner bound twice.
std::vector<std::pair<double, double>> level_ranges(const EncodedColumn& column) {
  std::vector<std::pair<double, double>> ranges(column.n_levels + 1, {NAN, NAN});
  const std::size_t n_points = column.points.size();
  for (std::size_t slot = 0; slot <= 2 * n_points && n_points > 0; ++slot) {
    auto& [low, high] = ranges[column.slot_levels[slot]];
    if (std::isnan(low)) low = column.points[(std::max<std::size_t>(slot, 1) - 1) / 2];
    high = column.points[std::min(slot / 2, n_points - 1)];
  }
  return ranges;
}

}  // namespace

Predictor::Predictor(const EncodedColumn& column, const std::vector<double>& level_rows, Role role)
    : role_(role), level_codes_(level_rows.size()) {
  if (role.ordered) {
    code_in_order(column, level_rows);
  } else {
    code_by_frequency(level_rows);
  }
  level_codes_.back() = n_codes();
  code_rows_.resize(n_codes() + 1);
  for (Level level = 0; level < level_rows.size(); ++level) {
    code_rows_[level_codes_[level]] += level_rows[level];
  }
}

void Predictor::code_in_order(const EncodedColumn& column, const std::vector<double>& level_rows) {
  const auto n_levels = static_cast<Level>(level_rows.size() - 1);
  const auto ranges = level_ranges(column);
  const auto is_used = [](double rows) { return rows > 0; };
  const auto n_used = std::count_if(level_rows.begin(), level_rows.end() - 1, is_used);
  const std::size_t levels_per_code = static_cast<std::size_t>(n_used) / (kMostCodes + 1) + 1;
  std::vector<Step> steps;
  std::size_t n_seen = 0;
  for (Level level = 0; level < n_levels; ++level) {
    if (level_rows[level] > 0 && n_seen++ % levels_per_code == 0) {
      const auto [low, high] = ranges[level];
      const bool is_end = column.slot_levels.front() == level ||
                          column.slot_levels[column.slot_levels.size() - 2] == level;
      // A value and its rounded copies are one value.
      const bool is_point =
          !is_end && (low == high || high - low < 1e-6 * std::min(1.0, std::abs(high)));
      const bool is_one_value = levels_per_code == 1 && (!column.numeric || is_point);
      steps.push_back({0, column.numeric ? roundness(low) : 0, is_one_value});
      first_levels_.push_back(level);
      is_one_value_.push_back(is_one_value);
      if (column.numeric) centres_.push_back(low / 2 + high / 2);
    }
    if (steps.empty()) continue;
    steps.back().rows += level_rows[level];
    level_codes_[level] = static_cast<Code>(steps.size() - 1);
  }
  first_levels_.push_back(n_levels);
  axes_ = ordered_axes(steps, level_rows.back() > 0);
}

void Predictor::code_by_frequency(const std::vector<double>& level_rows) {
  std::vector<Level> used;
  for (Level level = 0; level + 1 < level_rows.size(); ++level) {
    if (level_rows[level] > 0) used.push_back(level);
  }
  std::stable_sort(used.begin(), used.end(),
                   [&](Level a, Level b) { return level_rows[a] > level_rows[b]; });
  constexpr std::size_t kFewLabels = 32;
  std::size_t n_named = std::min(used.size(), kMostCodes - 1);
  while (used.size() > kFewLabels && n_named > 0 && level_rows[used[n_named - 1]] < 2) --n_named;
  // An unused level joins the rare labels, or else the missing cells: it is in no set.
  std::fill(level_codes_.begin(), level_codes_.end(), static_cast<Code>(n_named));
  for (std::size_t i = 0; i < n_named; ++i) level_codes_[used[i]] = static_cast<Code>(i);
  axes_ = unordered_axes(std::min(used.size(), n_named + 1), n_named, level_rows.back() > 0);
}

void Predictor::set_codes(std::vector<Code> codes) {
  codes_ = std::move(codes);
  const Axis& axis = coarse();
  if (axis.size == fine().size) return;
  std::array<Code, 256> bins{};
  for (std::size_t bin = 0; bin <= axis.size; ++bin) {
    std::fill(bins.begin() + axis.first_codes[bin], bins.end(), static_cast<Code>(bin));
  }
  coarse_codes_ = std::vector<Code>(codes_.size());
  std::transform(codes_.begin(), codes_.end(), coarse_codes_.begin(),
                 [&](Code code) { return bins[code]; });
}

Condition Predictor::in_levels(const Condition& condition, bool names_values) const {
  const auto n_levels = static_cast<Level>(level_codes_.size() - 1);
  const Level low = condition.bounds.front();
  const Level high = condition.bounds.back();
  if (low == n_codes()) return {condition.column, {n_levels, n_levels + 1}};
  if (condition.bounds.size() == 2 && low == 0 && high == n_codes()) {
    return {condition.column, {0, n_levels}};
  }
  if (!role_.ordered) {
    const auto is_in = [&](Level level) { return holds_at(condition, level_codes_[level]); };
    return {condition.column, bounds_where(n_levels, is_in)};
  }
  if (high == low + 1 && is_one_value_[low] && (names_values || n_codes() == 2)) {
    return {condition.column, {first_levels_[low], first_levels_[low] + 1}};
  }
  return {condition.column, {low == 0 ? 0 : first_levels_[low], first_levels_[high]}};
}

bool holds_at(const Condition& condition, Level level) {
  const std::vector<Level>& bounds = condition.bounds;
  return (std::upper_bound(bounds.begin(), bounds.end(), level) - bounds.begin()) % 2 == 1;
}

}  // namespace druid::fit
