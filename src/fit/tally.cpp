#include "fit/tally.h"

#include <algorithm>
#include <array>

namespace druid::fit {
namespace {

// Each add waits for the last one to the same bin, so this many separate tables are filled at once:
// for several columns, or for the rows in turn.
constexpr std::size_t kLanes = 4;
constexpr std::size_t kBlockWords = 32;

// Some rows and their slopes, listed once for all columns.
struct Block {
  std::array<Row, kBlockWords * kWordBits> rows{};
  std::array<Sums, kBlockWords * kWordBits> sums{};
  std::size_t size = 0;
};

void add_columns(const Block& block, const std::array<const Code*, kLanes>& codes,
                 const std::array<Sums*, kLanes>& bins) {
  for (std::size_t i = 0; i < block.size; ++i) {
    const Row row = block.rows[i];
    const Sums sums = block.sums[i];
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kLanes; ++lane) bins[lane][codes[lane][row]] += sums;
  }
}

Tally tally_column(const Predictor& predictor, const Slope* slopes, const RowSet& rows) {
  const std::size_t size = predictor.n_codes() + 1;
  Tally bins(kLanes * size);
  const Code* codes = predictor.codes();
  rows.for_each([&](std::size_t row) { bins[row % kLanes * size + codes[row]] += slopes[row]; });
  for (std::size_t i = size; i < bins.size(); ++i) bins[i % size] += bins[i];
  bins.resize(size);
  return bins;
}

}  // namespace

std::vector<Tally> tally_columns(const Dataset& data, const Slope* slopes, const RowSet& rows,
                                 const std::vector<std::uint32_t>& columns) {
  if (columns.size() == 1) return {tally_column(data[columns.front()], slopes, rows)};
  std::vector<Tally> tallies;
  tallies.reserve(columns.size());
  for (const std::uint32_t column : columns) tallies.emplace_back(data[column].n_codes() + 1);
  Tally spare(kLanes * 256);
  Block block;
  for (std::size_t first = 0; first < rows.n_words(); first += kBlockWords) {
    block.size = 0;
    for (std::size_t w = first; w < std::min(first + kBlockWords, rows.n_words()); ++w) {
      for_each_in_word(w, rows.words()[w], [&](std::size_t row) {
        block.rows[block.size] = static_cast<Row>(row);
        block.sums[block.size++] = {slopes[row].gradient, slopes[row].curvature};
      });
    }
    for (std::size_t c = 0; c < columns.size(); c += kLanes) {
      std::array<const Code*, kLanes> codes{};
      std::array<Sums*, kLanes> bins{};
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const bool is_used = c + lane < columns.size();
        codes[lane] = data[columns[is_used ? c + lane : c]].codes();
        bins[lane] = is_used ? tallies[c + lane].data() : &spare[lane * 256];
      }
      add_columns(block, codes, bins);
    }
  }
  return tallies;
}

Tally tally_pair(const Dataset& data, const Slope* slopes, std::uint32_t first,
                 std::uint32_t second) {
  const std::size_t width = data[second].coarse().size + 1;
  const std::size_t size = (data[first].coarse().size + 1) * width;
  // A large table spreads its adds by itself.
  const std::size_t n_rows = data.size();
  const std::size_t spread = size <= 256 && n_rows > 16 * size ? size : 0;
  Tally table(size + (kLanes - 1) * spread);
  const Code* firsts = data[first].coarse_codes();
  const Code* seconds = data[second].coarse_codes();
  const std::array<Sums*, kLanes> lanes{table.data(), &table[spread], &table[2 * spread],
                                        &table[3 * spread]};
  std::size_t row = 0;
  for (; row + kLanes <= n_rows; row += kLanes) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      lanes[lane][firsts[row + lane] * width + seconds[row + lane]] += slopes[row + lane];
    }
  }
  for (; row < n_rows; ++row) table[firsts[row] * width + seconds[row]] += slopes[row];
  for (std::size_t i = 0; i < spread; ++i) table[i] += lanes[1][i] + lanes[2][i] + lanes[3][i];
  table.resize(size);
  return table;
}

}  // namespace druid::fit
