#include "learn/feature.h"

#include <algorithm>
#include <numeric>

namespace druid::learn {

Feature::Feature(const std::vector<Level>& levels, Level n_levels, bool ordered)
    : n_levels_(n_levels), ordered_(ordered), sorted_rows_(levels.size()), starts_(n_levels + 2) {
  for (const Level level : levels) ++starts_[level + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::uint32_t> next = starts_;
  for (Row row = 0; row < levels.size(); ++row) sorted_rows_[next[levels[row]]++] = row;

  marked_levels_.push_back(0);
  rows_below_.emplace_back(levels.size());
  for (Level level = 1; level < starts_.size(); ++level) {
    const Level last = marked_levels_.back();
    if (starts_[level] - starts_[last] <= levels.size() / kWordBits) continue;
    rows_below_.push_back(RowSet(rows_below_.back()));
    toggle_levels(last, level, rows_below_.back());
    marked_levels_.push_back(level);
  }

  // Finer bins rule out more rows, but each costs a little at every step.
  const std::size_t n_wide_bins =
      std::clamp<std::size_t>(levels.size() / 512, 128, kMostNarrowLevels - 1);
  bin_starts_.push_back(0);
  for (Level level = 1; level <= n_levels; ++level) {
    const bool is_full = starts_[level] - bin_starts_.back() > levels.size() / n_wide_bins;
    if (!is_wide() || is_full || level == n_levels) bin_starts_.push_back(starts_[level]);
  }

  if (!is_wide()) return;
  places_.resize(levels.size());
  sorted_levels_.resize(levels.size());
  for (std::uint32_t place = 0; place < levels.size(); ++place) {
    places_[sorted_rows_[place]] = place;
    sorted_levels_[place] = levels[sorted_rows_[place]];
  }
}

void Feature::find_rows(const std::vector<Level>& bounds, RowSet& out) const {
  out.reset(sorted_rows_.size());
  for (const Level bound : bounds) toggle_rows_below(bound, out);
}

void Feature::toggle_rows_below(Level level, RowSet& out) const {
  if (level == 0) return;
  const auto mark = std::upper_bound(marked_levels_.begin(), marked_levels_.end(), level) - 1;
  out ^= rows_below_[mark - marked_levels_.begin()];
  toggle_levels(*mark, level, out);
}

void Feature::toggle_levels(Level low, Level high, RowSet& out) const {
  Word* words = out.words();
  for (std::uint32_t place = starts_[low], end = starts_[high]; place < end; ++place) {
    const Row row = sorted_rows_[place];
    words[row / kWordBits] ^= Word{1} << row % kWordBits;
  }
}

}  // namespace druid::learn
