#include "core/number_tally.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/dictionary.h"

namespace druid {
namespace {

// Calls visit(number, rows) for each known cell until it returns false; says whether none did.
template <typename Visit>
bool for_each_number(const std::vector<NumberCells>& parts, Visit visit) {
  for (const NumberCells& part : parts) {
    for (std::size_t row = 0; row < part.n_rows; ++row) {
      const double rows = part.frequencies == nullptr ? 1 : part.frequencies[row];
      const int* integers = part.cells.integers;
      if (rows == 0 || (integers != nullptr && integers[row] == Cells::kMissingInteger)) continue;
      // Adding zero turns -0 into 0.
      const double number = integers != nullptr ? integers[row] : part.cells.doubles[row] + 0.0;
      if (!std::isnan(number) && !visit(number, rows)) return false;
    }
  }
  return true;
}

bool is_smaller(const NumberCount& a, const NumberCount& b) { return a.number < b.number; }

}  // namespace

std::vector<NumberCount> tally_numbers(const std::vector<NumberCells>& parts, Runtime& runtime) {
  Dictionary dictionary;
  std::vector<NumberCount> tally;
  for_each_number(parts, [&](double number, double rows) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &number, sizeof bits);
    const std::uint32_t id = dictionary.id(bits);
    if (id == tally.size()) tally.push_back({number, 0});
    tally[id].rows += rows;
    return true;
  });
  runtime.check();
  std::sort(tally.begin(), tally.end(), is_smaller);
  return tally;
}

}  // namespace druid
