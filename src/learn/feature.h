#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/row_set.h"
#include "learn/rule.h"

namespace druid::learn {

// One predictor, indexed so that the rows of any condition on it are quick to find. ItemRows
// stores each condition's rows, which a threshold at every value would make quadratic in size.
class Feature {
 public:
  // A column with more levels is *wide*. Histograms hold only *bins* of its levels, and the levels
  // themselves are tallied by sorting rows. Each level of a narrow column is a bin.
  static constexpr Level kMostNarrowLevels = 255;

  Feature() = default;
  Feature(const std::vector<Level>& levels, Level n_levels, bool ordered);

  // Also the level of a missing cell.
  Level n_levels() const { return n_levels_; }
  bool is_ordered() const { return ordered_; }
  bool has_missing() const { return starts_[n_levels_] < sorted_rows_.size(); }
  bool is_wide() const { return n_levels_ > kMostNarrowLevels; }

  // Also the bin of a missing cell.
  std::size_t n_bins() const { return bin_starts_.size() - 1; }
  std::uint32_t first_place(std::size_t bin) const { return bin_starts_[bin]; }

  void find_rows(const std::vector<Level>& bounds, RowSet& out) const;

  // A row's place is its rank by level. Only a wide feature has `place_of` and `level_at`.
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
  std::vector<std::uint32_t> bin_starts_;
  std::vector<std::uint32_t> places_;
  std::vector<Level> sorted_levels_;
};

}  // namespace druid::learn
