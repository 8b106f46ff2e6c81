#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/number_tally.h"

namespace druid {

// All that binning asks of a column of numbers, so that a database can answer as well.
class Distribution {
 public:
  Distribution() = default;
  Distribution(const Distribution&) = delete;
  Distribution& operator=(const Distribution&) = delete;
  Distribution(Distribution&&) = delete;
  Distribution& operator=(Distribution&&) = delete;
  virtual ~Distribution() = default;

  // The distinct numbers, unless there are more than `limit`. Their rows may be left at 0.
  virtual std::optional<std::vector<NumberCount>> few(std::size_t limit) = 0;
  // The rows whose number is known.
  virtual double total() = 0;
  // Ranks are from 1 to total().
  virtual RankFinder::Ranked locate(double rank) = 0;
  virtual std::vector<double> at(const std::vector<double>& ranks) = 0;
  // A tally that has at least the `n` distinct numbers below each point, and the `n` from it up.
  // It may be empty if all numbers are whole.
  virtual std::vector<NumberCount> around(const std::vector<double>& points, std::size_t n) = 0;
};

// Of cells in memory. A column with many values is never sorted.
class CellDistribution final : public Distribution {
 public:
  CellDistribution(std::vector<NumberCells> parts, Runtime& runtime);

  std::optional<std::vector<NumberCount>> few(std::size_t limit) override;
  double total() override;
  RankFinder::Ranked locate(double rank) override;
  std::vector<double> at(const std::vector<double>& ranks) override;
  std::vector<NumberCount> around(const std::vector<double>& points, std::size_t n) override;

 private:
  static constexpr std::size_t kMostTallied = 2000;

  bool is_tallied() const { return tally_.size() <= kMostTallied; }
  const RankFinder& finder();

  std::vector<NumberCells> parts_;
  Runtime* runtime_;
  std::vector<NumberCount> tally_;
  std::vector<double> below_{0};
  std::optional<RankFinder> finder_;
};

}  // namespace druid
