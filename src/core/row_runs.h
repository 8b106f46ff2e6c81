#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// Rows of one table that each add 1 << shift to a packed Counts. A row with a frequency joins one
// run for each binary digit of it, so weighted counting is still counting bits.
struct RowRun {
  const EncodedTable* table = nullptr;
  unsigned shift = 0;
  std::vector<std::uint32_t> picked;  // Empty for every row of the table.

  RowSpan rows() const {
    return picked.empty() ? table->rows() : RowSpan{0, picked.size(), picked.data()};
  }
};

// Sorts the rows of one table into runs.
class RunBuilder {
 public:
  explicit RunBuilder(const EncodedTable& table) : table_(&table) {}

  void add(std::uint32_t row, std::uint64_t frequency);
  void move_runs_to(std::vector<RowRun>& runs);

 private:
  const EncodedTable* table_;
  std::array<std::vector<std::uint32_t>, Counts::kBits> rows_by_digit_;
};

std::vector<RowRun> runs_of(const std::vector<EncodedTable>& tables);

}  // namespace druid
