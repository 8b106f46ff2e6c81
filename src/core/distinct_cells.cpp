#include "core/distinct_cells.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace druid {
namespace {

// Calls visit(number, population, frequency) for each known cell.
template <typename Visit>
void for_each_known(const std::vector<Part>& parts, Runtime& runtime, Visit visit) {
  for (const Part& part : parts) {
    const Cells cells = part.table.columns.front().cells;
    for (std::size_t row = 0; row < part.table.n_rows; ++row) {
      const double number = cells.number(row);
      if (!std::isnan(number)) visit(number, part.population(row), part.frequency(row));
      if (row % (kReadRows * kReadRows) == 0) runtime.check();
    }
  }
}

}  // namespace

std::optional<DistinctCells> count_distinct(const std::vector<Part>& parts, Runtime& runtime) {
  constexpr double kLargestWhole = 0x1p53;
  DistinctCells found{0, kLargestWhole, -kLargestWhole};
  bool are_whole = true;
  std::uint64_t n_cells = 0;
  std::uint64_t n_populations = 1;
  for_each_known(parts, runtime, [&](double number, unsigned population, std::uint64_t frequency) {
    are_whole = are_whole && std::abs(number) < kLargestWhole &&
                number == static_cast<double>(static_cast<std::int64_t>(number));
    found.low = std::min(found.low, number);
    found.high = std::max(found.high, number);
    found.known += as_double(frequency);
    n_populations = std::max<std::uint64_t>(n_populations, population + 1);
    ++n_cells;
  });
  if (!are_whole || n_cells == 0) return std::nullopt;

  // Keys are taken in order: from a bitmap where that is smaller than a list of them.
  const auto key = [&](double number, unsigned population) {
    const auto offset = static_cast<std::int64_t>(number) - static_cast<std::int64_t>(found.low);
    return static_cast<std::uint64_t>(offset) * n_populations + population;
  };
  std::uint64_t next_number = 0;
  const auto count = [&](std::uint64_t distinct_key) {
    ++found.distinct_within;
    if (distinct_key < next_number) return;
    ++found.distinct;
    next_number = (distinct_key / n_populations + 1) * n_populations;
  };
  const std::uint64_t n_keys = key(found.high, 0) + n_populations;
  if (n_keys <= 64 * n_cells) {
    std::vector<bool> is_seen(n_keys);
    for_each_known(parts, runtime, [&](double number, unsigned population, std::uint64_t) {
      is_seen[key(number, population)] = true;
    });
    for (std::uint64_t k = 0; k < n_keys; ++k) {
      if (is_seen[k]) count(k);
    }
  } else {
    std::vector<std::uint64_t> keys;
    keys.reserve(n_cells);
    for_each_known(parts, runtime, [&](double number, unsigned population, std::uint64_t) {
      keys.push_back(key(number, population));
    });
    std::sort(keys.begin(), keys.end());
    std::for_each(keys.begin(), std::unique(keys.begin(), keys.end()), count);
  }
  return found;
}

}  // namespace druid
