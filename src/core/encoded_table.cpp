#include "core/encoded_table.h"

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

}  // namespace

void EncodedColumn::read_as(RowSpan rows, const std::uint32_t* slot_values,
                            std::uint32_t* out) const {
  const auto missing = static_cast<std::uint32_t>(slot_levels.size() - 1);
  const double* cuts = points.data();
  const std::size_t n_cuts = points.size();
  if (!numeric) {
    const CodeTable table{slot_values, static_cast<std::uint32_t>(first_code), missing};
    if (rows.picked == nullptr) {
      kernels().translate(cells.integers + rows.first, rows.size, table, out);
    } else {
      convert_rows(cells.integers, rows, out, table);
    }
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
