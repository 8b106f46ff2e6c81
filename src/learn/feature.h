#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/row_set.h"
#include "learn/rule.h"

namespace druid::learn {

// One predictor, indexed so that the rows of any test on it are quick to find.
class Feature {
 public:
  // A column with more levels is *wide*: it is tallied by sorting its rows, not in a histogram.
  static constexpr Level kMostNarrowLevels = 255;

  Feature() = default;
  Feature(const std::vector<Level>& levels, Level n_levels, bool ordered);

  // Also the level of a missing cell.
  Level n_levels() const { return n_levels_; }
  bool is_ordered() const { return ordered_; }
  bool is_wide() const { return n_levels_ > kMostNarrowLevels; }

  void find_rows(Level low, Level high, RowSet& out) const;

  // A row's place when the rows are sorted by level. Only a wide feature knows these.
  std::uint32_t place_of(Row row) const { return places_[row]; }
  Level level_at(std::uint32_t place) const { return sorted_levels_[place]; }
  Row row_at(std::uint32_t place) const { return sorted_rows_[place]; }

 private:
  void toggle_rows_below(Level level, RowSet& out) const;
  void toggle_levels(Level low, Level high, RowSet& out) const;

  Level n_levels_ = 0;
  bool ordered_ = false;
  std::vector<Row> sorted_rows_;
  std::vector<std::uint32_t> starts_;  // The first place of each level.
  // The rows below some levels, so chosen that few rows lie between any level and the last of
  // these.
  std::vector<Level> marked_levels_;
  std::vector<RowSet> rows_below_;
  std::vector<std::uint32_t> places_;
  std::vector<Level> sorted_levels_;
};

}  // namespace druid::learn
