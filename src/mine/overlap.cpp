#include <algorithm>

#include "mine/folding.h"

namespace druid {
namespace {

// Rules are compared this many at a time, which bounds the memory whatever their number.
constexpr std::size_t kTile = 128;

// For each of `others`, the rows that it shares with each rule of the tile that starts at `first`.
std::vector<Counts> count_shared(const CompiledRules& hits, std::size_t first, std::size_t n_tiled,
                                 const std::vector<std::size_t>& others, Runtime& runtime) {
  const std::size_t n_pairs = others.size() * n_tiled;
  std::vector<std::vector<Counts>> shared(runtime.threads(), std::vector<Counts>(n_pairs));
  for_each_block(hits, n_pairs, runtime, [&](const MatchedBlock& block, unsigned worker) {
    std::vector<RowSet> tile(n_tiled);
    for (std::size_t t = 0; t < n_tiled; ++t) block.match(hits.rules[first + t], tile[t]);
    Counts* out = shared[worker].data();
    RowSet rows;
    for (const std::size_t other : others) {
      block.match(hits.rules[other], rows);
      for (const RowSet& own : tile) *out++ += {Word{own.count_common(rows)} << block.shift};
      runtime.check();
    }
  });
  for (; shared.size() > 1; shared.pop_back()) {
    for (std::size_t i = 0; i < n_pairs; ++i) shared.front()[i] += shared.back()[i];
  }
  return shared.front();
}

}  // namespace

std::vector<Fold> fold_overlaps(const CompiledRules& hits, const std::vector<int>& heads,
                                Counts sizes, double overlap, Runtime& runtime) {
  constexpr double kRounding = 1e-13;
  const double least = overlap * (1 - kRounding);
  std::vector<Fold> folds(hits.rules.size());
  std::vector<double> share(folds.size());
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < folds.size(); first += kTile) {
    const std::size_t n_tiled = std::min(kTile, folds.size() - first);
    const std::size_t n_before = kept.size();
    std::vector<std::size_t> others = kept;
    for (std::size_t t = 0; t < n_tiled; ++t) others.push_back(first + t);
    const std::vector<Counts> shared = count_shared(hits, first, n_tiled, others, runtime);
    for (std::size_t rule = first; rule < first + n_tiled; ++rule) {
      const auto share_with = [&](std::size_t other) {
        const Counts rows = shared[other * n_tiled + rule - first];
        return as_double(rows[0]) / as_double(sizes[0]) + as_double(rows[1]) / as_double(sizes[1]);
      };
      share[rule] = share_with(n_before + rule - first);
      folds[rule].into = rule;
      for (std::size_t k = 0; k < kept.size() && folds[rule].into == rule; ++k) {
        const double both = share_with(k < n_before ? k : n_before + kept[k] - first);
        const bool is_alike = both >= least * (share[rule] + share[kept[k]] - both);
        const bool is_inside = heads[rule] == heads[kept[k]] && both >= least * share[rule];
        if (both > 0 && (is_alike || is_inside)) folds[rule] = {kept[k], !is_alike};
      }
      if (folds[rule].into == rule) kept.push_back(rule);
    }
  }
  return folds;
}

}  // namespace druid
