#include "core/encoded_table.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace druid {
namespace {

template <typename Cell, typename Convert>
void convert_rows(const Cell* cells, RowSpan rows, std::uint32_t* out, Convert convert) {
  if (rows.picked == nullptr) {
    const Cell* from = cells + rows.first;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < rows.size; ++i) out[i] = convert(from[i]);
  } else {
    const std::uint32_t* picked = rows.picked + rows.first;
    for (std::size_t i = 0; i < rows.size; ++i) out[i] = convert(cells[picked[i]]);
  }
}

// A binary search whose steps do not branch on the data.
std::size_t number_slot(const double* points, std::size_t n_points, double number) {
  if (n_points == 0) return 0;
  std::size_t low = 0;
  for (std::size_t width = n_points; width > 1; width -= width / 2) {
    low += static_cast<std::size_t>(points[low + width / 2] <= number) * (width / 2);
  }
  return 2 * low + static_cast<std::size_t>(points[low] <= number) +
         static_cast<std::size_t>(points[low] < number);
}

void add_level_counts(const EncodedTable& table, const EncodedColumn& column,
                      std::vector<Counts>& counts, Runtime& runtime) {
  // Neighbouring rows add to separate tallies, or each would wait for the last one's store.
  constexpr std::size_t kMostLevelsToSpread = 1024;
  const std::size_t spread = counts.size() <= kMostLevelsToSpread ? 4 : 1;
  std::vector<std::uint32_t> tallies(counts.size() * spread);
  std::array<std::uint32_t*, 4> lanes{};
  for (std::size_t lane = 0; lane < 4; ++lane)
    lanes[lane] = &tallies[lane % spread * counts.size()];

  std::array<Level, kReadRows> levels;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t first = 0; first < table.n_rows; first += kReadRows) {
    const RowSpan rows = table.rows().part(first, kReadRows);
    column.read(rows, levels.data());
    std::size_t i = 0;
    for (; table.frequencies == nullptr && i + 4 <= rows.size; i += 4) {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < 4; ++lane) ++lanes[lane][levels[i + lane]];
    }
    for (; i < rows.size; ++i) {
      tallies[levels[i]] += static_cast<std::uint32_t>(table.frequency(first + i));
    }
    if (first % (kReadRows * kReadRows) == 0) runtime.check();
  }
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    counts[i % counts.size()].packed += std::uint64_t{tallies[i]}
                                        << (table.population * Counts::kBits);
  }
}

}  // namespace

void EncodedColumn::read_as(RowSpan rows, const std::uint32_t* slot_values,
                            std::uint32_t* out) const {
  const auto missing = static_cast<std::uint32_t>(slot_levels.size() - 1);
  const double* cuts = points.data();
  const std::size_t n_cuts = points.size();
  if (!numeric) {
    const auto offset = static_cast<std::uint32_t>(first_code);
    convert_rows(cells.integers, rows, out, [=](int code) {
      return slot_values[std::min(static_cast<std::uint32_t>(code) - offset, missing)];
    });
  } else if (cells.integers != nullptr) {
    convert_rows(cells.integers, rows, out, [=](int number) {
      const std::size_t slot = number_slot(cuts, n_cuts, number);
      return slot_values[number == Cells::kMissingInteger ? missing : slot];
    });
  } else {
    convert_rows(cells.doubles, rows, out, [=](double number) {
      const std::size_t slot = number_slot(cuts, n_cuts, number);
      return slot_values[std::isnan(number) ? missing : slot];
    });
  }
}

LevelCounts count_levels(const std::vector<EncodedTable>& tables, Runtime& runtime) {
  LevelCounts counts(tables.front().columns.size());
  std::size_t n_rows = 0;
  for (const EncodedTable& table : tables) n_rows += table.n_rows;
  runtime.begin_stage("Reading columns", counts.size());
  runtime.for_each(counts.size(), static_cast<double>(n_rows * counts.size()),
                   [&](std::size_t c, unsigned /*worker*/) {
                     counts[c].resize(tables.front().columns[c].n_levels + 1);
                     for (const EncodedTable& table : tables) {
                       add_level_counts(table, table.columns[c], counts[c], runtime);
                     }
                     runtime.advance(1);
                   });
  return counts;
}

}  // namespace druid
