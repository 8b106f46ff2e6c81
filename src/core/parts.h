#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// A table, beside whose rows they are and how often each occurred. The parts of one data set have
// the same columns, with the same levels.
struct Part {
  EncodedTable table;
  const int* populations = nullptr;  // From 1: one for each row if `is_mixed`, or one for all.
  bool is_mixed = false;
  const double* frequencies = nullptr;  // Whole numbers; null if each row counts once.

  unsigned population(std::size_t row) const { return populations[is_mixed ? row : 0] - 1; }
  std::uint64_t frequency(std::size_t row) const {
    return frequencies == nullptr ? 1 : static_cast<std::uint64_t>(frequencies[row]);
  }
};

// For each column, the rows at each level (missing last) in one population after another.
std::vector<std::vector<double>> count_levels(const std::vector<Part>& parts,
                                              std::size_t n_populations, Runtime& runtime);

// Rows of one part that each add 1 << shift to a packed Counts. A row with a frequency joins one
// run for each binary digit of it, so weighted counting is still counting bits.
struct RowRun {
  const Part* part = nullptr;
  unsigned shift = 0;
  std::vector<std::uint32_t> picked;  // Empty for every row of the part.

  RowSpan rows() const {
    return picked.empty() ? part->table.rows() : RowSpan{0, picked.size(), picked.data()};
  }
};

// Sorts the rows of a part with one or two populations into runs.
class RunBuilder {
 public:
  explicit RunBuilder(const Part& part) : part_(&part) {}

  void add(std::uint32_t row, std::uint64_t frequency);
  void move_runs_to(std::vector<RowRun>& runs);

 private:
  const Part* part_;
  std::array<std::vector<std::uint32_t>, std::size_t{2} * Counts::kBits> rows_by_shift_;
};

std::vector<RowRun> runs_of(const std::vector<Part>& parts);

}  // namespace druid
