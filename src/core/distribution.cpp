#include "core/distribution.h"

#include <algorithm>
#include <utility>

namespace druid {

CellDistribution::CellDistribution(std::vector<NumberCells> parts, Runtime& runtime)
    : parts_(std::move(parts)),
      runtime_(&runtime),
      tally_(tally_numbers(parts_, kMostTallied, runtime)) {
  for (const NumberCount& count : tally_) below_.push_back(below_.back() + count.rows);
}

const RankFinder& CellDistribution::finder() {
  return finder_ ? *finder_ : finder_.emplace(parts_, *runtime_);
}

std::optional<std::vector<NumberCount>> CellDistribution::few(std::size_t limit) {
  if (tally_.size() > limit) return std::nullopt;
  if (is_tallied()) return tally_;
  std::vector<NumberCount> tally = tally_numbers(parts_, as_double(limit), *runtime_);
  if (tally.size() > limit) return std::nullopt;
  return tally;
}

double CellDistribution::total() { return is_tallied() ? below_.back() : finder().total(); }

RankFinder::Ranked CellDistribution::locate(double rank) {
  if (!is_tallied()) return finder().find({rank}, *runtime_).front();
  const auto i = std::lower_bound(below_.begin(), below_.end(), rank) - below_.begin() - 1;
  return {tally_.at(i).number, below_[i], tally_[i].rows};
}

std::vector<double> CellDistribution::at(const std::vector<double>& ranks) {
  std::vector<double> numbers;
  numbers.reserve(ranks.size());
  if (is_tallied()) {
    for (const double rank : ranks) numbers.push_back(locate(rank).number);
  } else {
    for (const auto& found : finder().find(ranks, *runtime_)) numbers.push_back(found.number);
  }
  return numbers;
}

std::vector<NumberCount> CellDistribution::around(const std::vector<double>& points,
                                                  std::size_t n) {
  const auto is_whole = [](const NumberCells& part) { return part.cells.integers != nullptr; };
  if (std::all_of(parts_.begin(), parts_.end(), is_whole)) return {};
  return is_tallied() ? tally_ : finder().around(points, n, *runtime_);
}

}  // namespace druid
