#pragma once

#include <cstddef>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// A numeric column in one table, with its rows' frequencies if they have any.
struct NumberCells {
  Cells cells;
  std::size_t n_rows = 0;
  const double* frequencies = nullptr;
};

struct NumberCount {
  double number;
  double rows;
};

// The distinct numbers that some row holds, in increasing order. Missing cells are left out. It
// gives up, with some of them, once it has found more than `most`.
std::vector<NumberCount> tally_numbers(const std::vector<NumberCells>& parts, double most,
                                       Runtime& runtime);

// The same, unless there are tens of thousands. It then has those that many rows hold, and a sample
// of the rest whose rows are scaled up. The sample depends on the numbers alone, not on their
// order.
std::vector<NumberCount> sketch_numbers(const std::vector<NumberCells>& parts, Runtime& runtime);

// Finds the numbers at given ranks in two passes, without sorting the column.
class RankFinder {
 public:
  struct Ranked {
    double number;
    double below;  // Rows with a smaller number.
    double rows;
  };

  RankFinder(std::vector<NumberCells> parts, Runtime& runtime);

  double total() const { return below_.back(); }
  // Ranks are from 1 to total().
  std::vector<Ranked> find(const std::vector<double>& ranks, Runtime& runtime) const;
  // A tally that has at least the `n` distinct numbers on each side of each point.
  std::vector<NumberCount> around(const std::vector<double>& points, std::size_t n,
                                  Runtime& runtime) const;

 private:
  static constexpr std::size_t kBuckets = 4096;

  std::size_t bucket(double number) const;

  std::vector<NumberCells> parts_;
  double low_ = 0;
  double scale_ = 0;
  std::vector<double> below_;  // The rows in lower buckets than each.
};

}  // namespace druid
