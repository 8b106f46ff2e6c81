#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "learn/score.h"
#include "learn/tally.h"

namespace druid::learn {

// Qualities that a column's best lower and best upper condition are sure to reach.
struct Floors {
  double lower = Score().quality;
  double upper = Score().quality;
};

// The cuts between bins are judged without reading a row. Only a cut that is sure to be offered
// to the beam counts, whatever the column does to `best`, the winner's quality so far.
template <typename Judge, typename Passes>
Floors find_floors(const Tally& tally, std::uint32_t column, const Judge& judge, Passes passes,
                   double best) {
  const auto width = judge.width();
  const double* parent = tally.totals().data();
  Score rival{best, std::numeric_limits<double>::infinity()};
  if (!judge.is_relative()) {
    tally.for_each_bin(column, width, [&](const Tally::Bin& bin) {
      rival.quality = std::max({rival.quality, judge.ceiling(bin.below, bin.inside, parent).quality,
                                judge.ceiling(bin.above, bin.inside, parent).quality});
    });
  }
  const auto raise = [&](double& floor, const double* counts) {
    if (sum_of(counts, width) == 0) return;
    const double quality = judge.score(counts, parent, {floor, 0}).quality;
    // A gain's floor bounds the winner too, so it must be one that could win.
    if (quality > floor && judge.could_beat(counts, rival) && passes(counts) &&
        (!judge.is_relative() || judge.accepts(counts))) {
      floor = quality;
    }
  };
  Floors floors;
  tally.for_each_bin(column, width, [&](const Tally::Bin& bin) {
    raise(floors.lower, bin.below);
    raise(floors.upper, bin.above);
  });
  return floors;
}

}  // namespace druid::learn
