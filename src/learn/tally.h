#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "learn/training_set.h"

namespace druid::learn {

// Functions that take a `Width` get the number of labels as a size_t or as this, which lets the
// compiler unroll their loops.
using TwoLabels = std::integral_constant<std::size_t, 2>;

template <typename Run>
auto with_width(std::size_t n_labels, Run run) {
  return n_labels == 2 ? run(TwoLabels()) : run(n_labels);
}

// A weight for each label, at first 0.
inline std::array<double, 2> zero_counts(TwoLabels /*width*/) { return {}; }
inline std::vector<double> zero_counts(std::size_t width) { return std::vector<double>(width); }

template <typename Width>
double sum_of(const double* counts, Width width) {
  double sum = counts[0];
  for (std::size_t k = 1; k < width; ++k) sum += counts[k];
  return sum;
}

// The weight of each label at each level of each column, among some rows.
class Tally {
 public:
  // The counts of a column's known rows below one bin, in it and above it.
  struct Bin {
    std::size_t index;
    const double* below;
    const double* inside;
    const double* above;
  };

  Tally(const TrainingSet& data, Labelling labelling);

  // The rows must be distinct.
  void assign(const std::vector<Row>& rows);
  // Tallies only the difference from the last set, if that is less work.
  void move_to(const RowSet& rows);
  // Call it when the labelling's weights have changed.
  void forget();

  const std::vector<double>& totals() const { return totals_; }

  // Calls visit(level, counts) for each known level that has rows, in increasing order.
  template <typename Width, typename Visit>
  void for_each_level(std::size_t column, Width width, Visit visit) {
    const Feature& feature = data_.feature(column);
    if (!feature.is_wide()) {
      const double* counts = &counts_[offsets_[column]];
      for (Level level = 0; level < feature.n_levels(); ++level, counts += width) {
        if (sum_of(counts, width) > 0) visit(level, counts);
      }
      return;
    }
    sort_places(feature);
    for_each_listed_level(feature, {places_.data(), places_.size()}, width, visit);
  }

  // Calls visit(cut, below, above) for each way to part the known rows at a level.
  template <typename Width, typename Visit>
  void for_each_cut(std::size_t column, Width width, Visit visit) {
    Sweep sweep{zero_counts(width), known(column, width)};
    for_each_level(column, width, sweep.visiting(visit));
  }

  // Whether the column has enough rows to a bin for skipping bins to pay.
  bool has_full_bins(std::size_t column) const {
    constexpr std::size_t kFewestRows = 1024;
    return data_.feature(column).is_wide() && n_current_ >= kFewestRows;
  }

  // Calls visit(Bin) for each bin that has rows.
  template <typename Width, typename Visit>
  void for_each_bin(std::size_t column, Width width, Visit visit) const {
    Sweep sweep{zero_counts(width), known(column, width)};
    auto below = sweep.below;
    for (std::size_t bin = 0; bin < data_.feature(column).n_bins(); ++bin) {
      const double* inside = &counts_[offsets_[column] + bin * width];
      if (sum_of(inside, width) == 0) continue;
      below = sweep.below;
      sweep.pass(inside);
      visit(Bin{bin, below.data(), inside, sweep.above.data()});
    }
  }

  // As for_each_cut(), but it may skip the cuts in a bin unless is_promising(Bin).
  template <typename Width, typename Visit, typename IsPromising>
  void for_each_cut(std::size_t column, Width width, Visit visit, IsPromising is_promising) {
    if (!has_full_bins(column)) return for_each_cut(column, width, visit);
    const Feature& feature = data_.feature(column);
    const Sweep whole{zero_counts(width), known(column, width)};
    are_places_sorted_ = false;
    n_places_scanned_ = 0;
    for_each_bin(column, width, [&](const Bin& bin) {
      if (!is_promising(bin)) return;
      Sweep sweep = whole;
      sweep.pass(bin.below);
      const Places places = list_places(feature, bin.index);
      if (sum_of(bin.below, width) > 0) sweep.gap_start = level_before(feature, places) + 1;
      for_each_listed_level(feature, places, width, sweep.visiting(visit));
    });
  }

  const double* missing(std::size_t column) const {
    return &counts_[offsets_[column + 1] - labelling_.n_labels];
  }
  template <typename Width>
  auto known(std::size_t column, Width width) const {
    auto counts = zero_counts(width);
    for (std::size_t k = 0; k < width; ++k) counts[k] = totals_[k] - missing(column)[k];
    return counts;
  }

 private:
  struct Places {
    const std::uint32_t* first;
    std::size_t size;
  };
  struct Case {
    Level level;
    Label label;
    double weight;
  };
  // Cases lie far apart in memory. Read in a loop of their own, they are waited for together.
  static constexpr std::size_t kCasesAtOnce = 256;

  // Moves up through a column's levels.
  template <typename Counts>
  struct Sweep {
    Sweep(Counts none, Counts all) : below(std::move(none)), above(std::move(all)) {}

    void pass(const double* counts) {
      for (std::size_t k = 0; k < below.size(); ++k) {
        below[k] += counts[k];
        above[k] -= counts[k];
      }
    }
    template <typename Visit>
    auto visiting(Visit& visit) {
      return [this, &visit](Level level, const double* counts) {
        // The cut is in the middle of the levels that no row here has.
        if (gap_start > 0) visit((gap_start + level) / 2, below.data(), above.data());
        pass(counts);
        gap_start = level + 1;
      };
    }

    Counts below;
    Counts above;
    Level gap_start = 0;
  };

  template <typename Width, typename Visit>
  void for_each_listed_level(const Feature& feature, Places places, Width width, Visit visit) {
    if (places.size == 0) return;
    auto counts = zero_counts(width);
    Level level = feature.level_at(*places.first);
    for (std::size_t done = 0; done < places.size; done += kCasesAtOnce) {
      read_cases(feature, {places.first + done, std::min(kCasesAtOnce, places.size - done)});
      for (const Case& next : cases_) {
        if (next.level != level) {
          visit(level, counts.data());
          std::fill(counts.begin(), counts.end(), 0);
          level = next.level;
        }
        add_label(counts, next.label, next.weight);
      }
    }
    if (level < feature.n_levels()) visit(level, counts.data());
  }

  static void add_label(std::vector<double>& counts, Label label, double weight) {
    counts[label] += weight;
  }
  // With no index, the two counts can stay in registers.
  static void add_label(std::array<double, 2>& counts, Label label, double weight) {
    counts[0] += weight * (1 - label);
    counts[1] += weight * label;
  }

  void add(const std::vector<Row>& rows, double sign);
  void read_cases(const Feature& feature, Places places);
  // These list the places of all the rows, and of those in one bin.
  void sort_places(const Feature& feature);
  Places list_places(const Feature& feature, std::size_t bin);
  // That of the last row before `places`. There must be one.
  Level level_before(const Feature& feature, Places places) const;

  const TrainingSet& data_;
  Labelling labelling_;
  std::vector<std::size_t> offsets_;
  std::vector<double> counts_;
  std::vector<double> totals_;
  RowSet current_;
  std::size_t n_current_ = 0;  // 0 if `current_` is not what has been tallied.
  std::vector<Row> rows_;      // Empty until `current_` has been listed.
  std::vector<std::uint32_t> places_;
  // For the column in hand: whether `places_` has all its rows, and the work done short of that.
  bool are_places_sorted_ = false;
  std::size_t n_places_scanned_ = 0;
  std::vector<Row> changed_rows_;
  RowSet scratch_;
  RowSet marked_places_;
  std::vector<Case> cases_;
};

void list_rows(const RowSet& rows, std::vector<Row>& out);

}  // namespace druid::learn
