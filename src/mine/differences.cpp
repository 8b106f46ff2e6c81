#include "mine/differences.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/exact_tests.h"
#include "mine/evidence.h"

namespace druid {
namespace {

std::vector<Level> levels_by_gap(const std::vector<Counts>& level_rows, Counts cases) {
  const Counts least = least_listed(cases);
  // Of two equal gaps, the rarer value comes first, then the one that favours the first population.
  std::map<std::tuple<std::uint64_t, std::uint64_t, bool, std::uint64_t>, Level, std::greater<>>
      by_gap;
  for (Level level = 0; level + 1 < level_rows.size(); ++level) {
    const Counts hits = level_rows[level];
    if (hits[0] < least[0] && hits[1] < least[1]) continue;
    const std::uint64_t first = RuleCounts{cases, hits}.scaled_confidence(0);
    const std::uint64_t second = RuleCounts{cases, hits}.scaled_confidence(1);
    const Counts misses = cases - hits;
    by_gap.try_emplace({std::max(first, second) - std::min(first, second), misses[0] + misses[1],
                        first > second, hits.packed},
                       level);
  }
  std::vector<Level> levels;
  levels.reserve(by_gap.size());
  for (const auto& [gap, level] : by_gap) levels.push_back(level);
  return levels;
}

}  // namespace

std::vector<Difference> largest_differences(const std::vector<ColumnProfile>& columns,
                                            Counts totals, const std::vector<double>& log_alpha,
                                            double missing_log_alpha) {
  std::vector<Difference> found;
  for (std::uint32_t column = 0; column < columns.size(); ++column) {
    const std::vector<Counts>& level_rows = columns[column].level_rows;
    const auto add_if_below = [&](Level level, Counts cases, double limit) {
      const RuleCounts counts{cases, level_rows[level]};
      if (FisherTest(counts).least_log_p() >= limit) return false;
      const double log_p = log_p_of_gap(counts);
      if (log_p < limit) found.push_back({column, level, counts, log_p});
      return log_p < limit;
    };
    if (const Counts cases = totals - level_rows.back(); cases.reaches(Counts::of(1, 1))) {
      for (const Level level : levels_by_gap(level_rows, cases)) {
        if (add_if_below(level, cases, log_alpha[column])) break;
      }
    }
    add_if_below(static_cast<Level>(level_rows.size() - 1), totals, missing_log_alpha);
  }
  return found;
}

}  // namespace druid
