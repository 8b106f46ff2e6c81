#include "core/lone_levels.h"

#include <algorithm>
#include <utility>

namespace druid {

std::vector<LoneLevel> find_lone_levels(const double* rows, Level n_levels,
                                        const std::vector<double>& sizes) {
  const auto share = [&](Level level, std::size_t p) {
    return rows[p * n_levels + level] / std::max(sizes[p], 1.0);
  };
  // For each side, its levels after their negated shares.
  std::vector<std::vector<std::pair<double, Level>>> sides(sizes.size());
  std::vector<bool> have(sizes.size());
  const auto weigh = [&](Level level) {
    double largest = 0;
    for (std::size_t p = 0; p < sizes.size(); ++p) largest = std::max(largest, share(level, p));
    for (std::size_t p = 0; p < sizes.size(); ++p) have[p] = share(level, p) > largest / 10;
    return largest;
  };
  for (Level level = 0; level < n_levels; ++level) {
    const double largest = weigh(level);
    if (largest == 0 || std::find(have.begin(), have.end(), false) == have.end()) continue;
    sides[std::find(have.begin(), have.end(), true) - have.begin()].emplace_back(-largest, level);
  }

  std::vector<LoneLevel> lone;
  if (std::count_if(sides.begin(), sides.end(), [](auto& own) { return !own.empty(); }) < 2) {
    return lone;
  }
  for (auto& side : sides) {
    constexpr std::size_t kMostOfASide = 500;
    const auto end =
        side.begin() + static_cast<std::ptrdiff_t>(std::min(side.size(), kMostOfASide));
    std::partial_sort(side.begin(), end, side.end());
    for (auto own = side.begin(); own != end; ++own) {
      weigh(own->second);
      lone.push_back({own->second, have});
    }
  }
  return lone;
}

}  // namespace druid
