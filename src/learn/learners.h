#pragma once

#include <cstdint>
#include <vector>

#include "learn/class_judge.h"
#include "learn/grow.h"
#include "learn/rule.h"
#include "learn/training_set.h"

namespace druid::learn {

struct CoveringOptions {
  std::vector<Label> class_order;  // The last is the default class.
  bool from_examples = false;      // Specific to general.
  Standards standards;
  GrowLimits limits;
  double max_rules = 0;  // For each class.
  std::uint64_t seed = 0;
};
RuleList sequential_covering(const TrainingSet& data, const CoveringOptions& options,
                             Runtime& runtime);

struct RipperOptions {
  double min_hits = 2;
  double passes = 2;
  std::uint64_t seed = 0;
};
RuleList ripper(const TrainingSet& data, const RipperOptions& options, Runtime& runtime);

enum class Cn2Measure : std::uint8_t { kMEstimate, kLaplace, kEntropy };
struct Cn2Options {
  bool ordered = true;
  Cn2Measure measure = Cn2Measure::kMEstimate;
  double min_statistic = 0;
  double min_hits = 1;
  GrowLimits limits;
};
RuleList cn2(const TrainingSet& data, const Cn2Options& options, Runtime& runtime);

RuleList one_r(const TrainingSet& data, double min_bucket, Runtime& runtime);

struct C45Options {
  double min_cases = 2;
  double confidence = 0;
  double deviate = 0;  // The normal quantile that leaves `confidence` above it.
  std::uint64_t seed = 0;
};
// It may reorder the rows of `data`.
RuleList c45_rules(TrainingSet& data, const C45Options& options, Runtime& runtime);

}  // namespace druid::learn
