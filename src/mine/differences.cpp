#include "mine/differences.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "mine/preference.h"

namespace druid {

std::vector<Difference> largest_differences(const std::vector<ColumnProfile>& columns,
                                            Counts totals, double log_alpha) {
  std::vector<Difference> found;
  for (std::uint32_t column = 0; column < columns.size(); ++column) {
    const std::vector<Counts>& level_rows = columns[column].level_rows;
    const Counts cases = totals - level_rows.back();
    if (cases[0] == 0 || cases[1] == 0) continue;
    const Counts least = least_listed(cases);
    // Of two equal gaps, the one that favours the first population comes first.
    std::map<std::tuple<std::uint64_t, bool, std::uint64_t>, Level, std::greater<>> by_gap;
    for (Level level = 0; level + 1 < level_rows.size(); ++level) {
      const Counts hits = level_rows[level];
      if (hits[0] < least[0] && hits[1] < least[1]) continue;
      const std::uint64_t first = hits[0] * cases[1];
      const std::uint64_t second = hits[1] * cases[0];
      by_gap.try_emplace(
          {std::max(first, second) - std::min(first, second), first > second, hits.packed}, level);
    }
    for (const auto& [gap, level] : by_gap) {
      const RuleCounts counts{cases, level_rows[level]};
      const FisherTest test(sample_of(counts, 0), sample_of(counts, 1));
      const double log_p = test.least_log_p() < log_alpha ? test.log_p(kFullPrecision) : 0;
      if (log_p >= log_alpha) continue;
      found.push_back({column, level, counts, log_p});
      break;
    }
  }
  return found;
}

}  // namespace druid
