#include "core/row_runs.h"

#include <utility>

#include "core/kernels.h"

namespace druid {

void RunBuilder::add(std::uint32_t row, std::uint64_t frequency) {
  for (; frequency != 0; frequency &= frequency - 1) {
    rows_by_digit_.at(lowest_bit(frequency)).push_back(row);
  }
}

void RunBuilder::move_runs_to(std::vector<RowRun>& runs) {
  for (unsigned digit = 0; digit < Counts::kBits; ++digit) {
    if (rows_by_digit_[digit].empty()) continue;
    runs.push_back(
        {table_, table_->population * Counts::kBits + digit, std::move(rows_by_digit_[digit])});
  }
}

std::vector<RowRun> runs_of(const std::vector<EncodedTable>& tables) {
  std::vector<RowRun> runs;
  for (const EncodedTable& table : tables) {
    if (table.frequencies == nullptr) {
      runs.push_back({&table, table.population * Counts::kBits, {}});
      continue;
    }
    RunBuilder builder(table);
    for (std::uint32_t row = 0; row < table.n_rows; ++row) builder.add(row, table.frequency(row));
    builder.move_runs_to(runs);
  }
  return runs;
}

}  // namespace druid
