#include <algorithm>
#include <functional>
#include <utility>

#include "learn/learners.h"

namespace druid::learn {
namespace {

// Neighbouring levels of one column, and the class that they predict.
struct Bucket {
  Level low;
  Level high;
  Label label;
  double hits;
};

// Holte's intervals: each grows until its commonest class has `min_bucket` rows, and on through the
// values that favour the same class. Neighbours that end up with the same class are joined.
std::vector<Bucket> find_buckets(Tally& tally, std::uint32_t column, bool ordered,
                                 double min_bucket) {
  const std::size_t width = tally.totals().size();
  std::vector<Bucket> buckets;
  std::vector<double> open(width);
  tally.for_each_level(column, width, [&](Level level, const double* counts) {
    const bool joins =
        ordered && !buckets.empty() &&
        (buckets.back().hits < min_bucket || buckets.back().label == majority(counts, width));
    if (!joins) {
      std::fill(open.begin(), open.end(), 0);
      buckets.push_back({level, level, 0, 0});
    }
    std::transform(open.begin(), open.end(), counts, open.begin(), std::plus<>());
    const Label label = majority(open.data(), width);
    buckets.back() = {buckets.back().low, level + 1, label, open[label]};
  });
  std::vector<Bucket> joined;
  for (const Bucket& bucket : buckets) {
    if (ordered && !joined.empty() && joined.back().label == bucket.label) {
      joined.back().high = bucket.high;
      joined.back().hits += bucket.hits;
    } else {
      joined.push_back(bucket);
    }
  }
  return joined;
}

}  // namespace

RuleList one_r(const TrainingSet& data, double min_bucket, Runtime& runtime) {
  Tally tally(data, data.classes());
  tally.move_to(data.all());
  RuleList best;
  double most_hits = 0;
  runtime.begin_stage("Learning rules", data.n_columns());
  for (std::uint32_t c = 0; c < data.n_columns(); ++c) {
    const Level n_levels = data.feature(c).n_levels();
    std::vector<Bucket> buckets = find_buckets(tally, c, data.feature(c).is_ordered(), min_bucket);
    const double* missing = tally.missing(c);
    const Label label = majority(missing, data.n_classes());
    if (missing[label] > 0) buckets.push_back({n_levels, n_levels + 1, label, missing[label]});
    double hits = 0;
    for (const Bucket& bucket : buckets) hits += bucket.hits;
    if (hits > most_hits) {
      most_hits = hits;
      best.rules.clear();
      for (const Bucket& bucket : buckets) {
        best.rules.push_back({{{c, {bucket.low, bucket.high}}}, bucket.label});
      }
    }
    runtime.advance(1);
    runtime.check();
  }
  return best;
}

}  // namespace druid::learn
