// Puts a whole column into a model with as few features as the data call for.
#pragma once

#include <cstddef>
#include <vector>

#include "fit/model.h"

namespace druid::fit {

// A partition of a column's known codes, which starts as one cell. The cells of an ordered column
// are runs, but for codes that were taken out alone.
class ColumnCells {
 public:
  explicit ColumnCells(const Predictor& predictor);

  std::size_t size() const { return cells_.size(); }
  const std::vector<Code>& operator[](std::size_t cell) const { return cells_[cell]; }

  void split_at(const Condition& condition);
  void split_coarsely();
  // Splits each cell in two, again and again, for as long as that gains `least_gain`. Returns what
  // the splits gained beyond that.
  double split_while_gaining(const std::vector<Sums>& tally, Gain gain, double least_gain);

  // A feature for each cell but the first, which is the largest, unless it `has_own_level`. Missing
  // cells have a feature if they stand apart, and otherwise go with the first cell.
  Term term(bool has_own_level, bool missing_stands_apart, double ridge) const;

 private:
  const Predictor& predictor_;
  std::vector<std::vector<Code>> cells_;
};

// For a column of numbers with more than two values: its standard score, and a feature for missing
// cells.
bool has_line(const Predictor& predictor);
Term line_term(const Predictor& predictor, double ridge);

}  // namespace druid::fit
