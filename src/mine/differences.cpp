#include "mine/differences.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "mine/preference.h"

namespace druid {

std::optional<Difference> largest_difference(const std::vector<Counts>& level_rows, Counts totals,
                                             double log_alpha) {
  const Counts cases = totals - level_rows.back();
  if (cases[0] == 0 || cases[1] == 0) return std::nullopt;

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
    if (test.least_log_p() >= log_alpha) continue;
    const double log_p = test.log_p(kFullPrecision);
    if (log_p < log_alpha) return Difference{level, counts, log_p};
  }
  return std::nullopt;
}

}  // namespace druid
