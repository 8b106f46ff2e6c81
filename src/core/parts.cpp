#include "core/parts.h"

#include <mutex>
#include <utility>

#include "core/kernels.h"

namespace druid {
namespace {

void add_level_counts(const Part& part, const EncodedColumn& column, std::vector<double>& counts,
                      std::mutex& adding, Runtime& runtime) {
  // Neighbouring rows add to separate tallies, or each would wait for the last one's store.
  constexpr std::size_t kMostToSpread = 2048;
  const std::uint32_t height = column.n_levels + 1;
  const std::size_t size = part.is_mixed ? counts.size() : height;
  const std::size_t spread = size <= kMostToSpread ? 4 : 1;
  std::vector<std::uint32_t> tallies(size * spread);
  std::array<std::uint32_t*, 4> lanes{};
  for (std::size_t lane = 0; lane < 4; ++lane) lanes[lane] = &tallies[lane % spread * size];

  std::array<Level, kReadRows> cells;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t first = 0; first < part.table.n_rows; first += kReadRows) {
    const RowSpan rows = part.table.rows().part(first, kReadRows);
    column.read(rows, cells.data());
    for (std::size_t i = 0; part.is_mixed && i < rows.size; ++i) {
      cells[i] += (part.populations[first + i] - 1) * height;
    }
    std::size_t i = 0;
    for (; part.frequencies == nullptr && i + 4 <= rows.size; i += 4) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < 4; ++lane) ++lanes[lane][cells[i + lane]];
    }
    for (; i < rows.size; ++i) tallies[cells[i]] += part.frequency(first + i);
    if (first % (kReadRows * kReadRows) == 0) runtime.check();
  }
  const std::size_t offset = part.is_mixed ? 0 : std::size_t{part.population(0)} * height;
  const std::lock_guard<std::mutex> lock(adding);
  for (std::size_t i = 0; i < tallies.size(); ++i) counts[offset + i % size] += tallies[i];
}

}  // namespace

std::vector<std::vector<double>> count_levels(const std::vector<Part>& parts,
                                              std::size_t n_populations, Runtime& runtime) {
  std::vector<std::vector<double>> counts(parts.front().table.columns.size());
  std::size_t n_cells = 0;
  for (const Part& part : parts) n_cells += part.table.n_rows * counts.size();
  for (std::size_t c = 0; c < counts.size(); ++c) {
    counts[c].resize((parts.front().table.columns[c].n_levels + 1) * n_populations);
  }
  std::mutex adding;
  const std::size_t n_tasks = counts.size() * parts.size();
  runtime.begin_stage("Reading columns", n_tasks);
  runtime.for_each(n_tasks, as_double(n_cells), [&](std::size_t task, unsigned /*worker*/) {
    const Part& part = parts[task / counts.size()];
    const std::size_t c = task % counts.size();
    add_level_counts(part, part.table.columns[c], counts[c], adding, runtime);
    runtime.advance(1);
  });
  return counts;
}

void RunBuilder::add(std::uint32_t row, std::uint64_t frequency) {
  for (frequency <<= part_->population(row) * Counts::kBits; frequency != 0;
       frequency &= frequency - 1) {
    rows_by_shift_[lowest_bit(frequency)].push_back(row);
  }
}

void RunBuilder::move_runs_to(std::vector<RowRun>& runs) {
  for (unsigned shift = 0; shift < rows_by_shift_.size(); ++shift) {
    std::vector<std::uint32_t>& rows = rows_by_shift_[shift];
    if (!rows.empty()) runs.push_back({part_, shift, std::move(rows)});
  }
}

std::vector<RowRun> runs_of(const std::vector<Part>& parts) {
  std::vector<RowRun> runs;
  for (const Part& part : parts) {
    if (part.frequencies == nullptr && !part.is_mixed) {
      runs.push_back({&part, part.population(0) * Counts::kBits, {}});
      continue;
    }
    RunBuilder builder(part);
    for (std::uint32_t row = 0; row < part.table.n_rows; ++row)
      builder.add(row, part.frequency(row));
    builder.move_runs_to(runs);
  }
  return runs;
}

}  // namespace druid
