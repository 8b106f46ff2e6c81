#include "core/encoded_table.h"

#include <array>
#include <cmath>

#include "core/kernels.h"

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

// Binary searches whose steps do not branch on the data. Several at once share their waits for
// memory.
template <std::size_t kNumbers>
std::array<std::size_t, kNumbers> number_slots(const double* points, std::size_t n_points,
                                               const std::array<double, kNumbers>& numbers) {
  std::array<std::size_t, kNumbers> lows{};
  if (n_points == 0) return lows;
  for (std::size_t width = n_points; width > 1; width -= width / 2) {
    for (std::size_t i = 0; i < kNumbers; ++i) {
      lows[i] += static_cast<std::size_t>(points[lows[i] + width / 2] <= numbers[i]) * (width / 2);
    }
  }
  for (std::size_t i = 0; i < kNumbers; ++i) {
    lows[i] = 2 * lows[i] + static_cast<std::size_t>(points[lows[i]] <= numbers[i]) +
              static_cast<std::size_t>(points[lows[i]] < numbers[i]);
  }
  return lows;
}

std::size_t number_slot(const double* points, std::size_t n_points, double number) {
  return number_slots<1>(points, n_points, {number})[0];
}

void read_among_many(const EncodedColumn& column, RowSpan rows, const std::uint32_t* slot_values,
                     std::uint32_t* out) {
  constexpr std::size_t kAtOnce = 32;
  std::array<double, kAtOnce> numbers{};
  for (std::size_t done = 0; done < rows.size; done += kAtOnce) {
    const RowSpan part = rows.part(done, kAtOnce);
    for (std::size_t i = 0; i < part.size; ++i) {
      const std::size_t at = part.first + i;
      numbers[i] = column.cells.number(part.picked == nullptr ? at : part.picked[at]);
    }
    const auto slots = number_slots(column.points.data(), column.points.size(), numbers);
    for (std::size_t i = 0; i < part.size; ++i) {
      out[done + i] =
          slot_values[std::isnan(numbers[i]) ? column.slot_levels.size() - 1 : slots[i]];
    }
  }
}

}  // namespace

void EncodedColumn::read_as(RowSpan rows, const std::uint32_t* slot_values,
                            std::uint32_t* out) const {
  const auto missing = static_cast<std::uint32_t>(slot_levels.size() - 1);
  const double* cuts = points.data();
  const std::size_t n_cuts = points.size();
  constexpr std::size_t kManyPoints = 256;
  if (!numeric) {
    const CodeTable table{slot_values, static_cast<std::uint32_t>(first_code), missing};
    if (rows.picked == nullptr) {
      kernels().translate(cells.integers + rows.first, rows.size, table, out);
    } else {
      convert_rows(cells.integers, rows, out, table);
    }
  } else if (n_cuts > kManyPoints) {
    read_among_many(*this, rows, slot_values, out);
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

}  // namespace druid
