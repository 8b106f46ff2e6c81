#include <algorithm>
#include <optional>
#include <utility>

#include "learn/learners.h"
#include "learn/prune.h"
#include "learn/random.h"

namespace druid::learn {
namespace {

// Learn-One-Rule from specific to general, for one class.
class Generaliser {
 public:
  Generaliser(const TrainingSet& data, Label label, Random& random, Runtime& runtime)
      : data_(data), conditions_(data, {}, runtime), label_(label), runtime_(runtime) {
    list_rows(data.rows_of(label), seeds_);
    for (std::size_t n = seeds_.size(); n > 1; --n)
      std::swap(seeds_[n - 1], seeds_[random.below(n)]);
  }

  // The best of the first `limits.beam` acceptable rules. No row is a seed twice.
  template <typename Judge>
  std::optional<Body> find(const RowSet& rows, const Judge& judge, GrowLimits limits) {
    const auto worth = [&](Coverage rule) { return judge.score(rule); };
    constexpr std::size_t kMostFailuresInARow = 100;
    std::optional<Body> best;
    Score best_score;
    std::size_t n_found = 0;
    std::size_t n_failed = 0;
    for (; !seeds_.empty() && n_found < limits.beam && n_failed < kMostFailuresInARow;
         seeds_.pop_back()) {
      if (!rows.contains(seeds_.back())) continue;
      runtime_.check();
      Rule rule{describe(seeds_.back(), rows), label_};
      const Coverage coverage = drop_conditions(rule, conditions_, rows, worth, limits.prunes);
      const auto length = static_cast<double>(rule.body.size());
      ++n_failed;
      if (length == 0 || length > limits.max_length || !judge.accepts(coverage)) continue;
      n_failed = 0;
      if (n_found++ > 0 && !(worth(coverage) > best_score)) continue;
      best = std::move(rule.body);
      best_score = worth(coverage);
    }
    return best;
  }

 private:
  // All that is known of a row, with the most accurate condition first. While the rule covers only
  // its seed, all drops tie, and this order makes the weakest go.
  Body describe(Row seed, const RowSet& rows) const {
    std::vector<std::pair<double, Condition>> ranked;
    const auto add = [&](std::uint32_t column, Level low, Level high) {
      const Condition term{column, {low, high}};
      ranked.emplace_back(-data_.measure(data_.rows_of(term) &= rows, label_).accuracy(), term);
    };
    for (std::uint32_t c = 0; c < data_.n_columns(); ++c) {
      const Feature& feature = data_.feature(c);
      const Level level = data_.level(seed, c);
      const Level missing = feature.n_levels();
      if (level == missing) {
        add(c, missing, missing + 1);
        continue;
      }
      if (feature.has_missing()) add(c, 0, missing);
      if (missing == 1) continue;
      if (!feature.is_ordered()) add(c, level, level + 1);
      if (feature.is_ordered() && level > 0) add(c, level, missing);
      if (feature.is_ordered() && level + 1 < missing) add(c, 0, level + 1);
    }
    std::sort(ranked.begin(), ranked.end());
    Body body;
    for (const auto& entry : ranked) body.push_back(entry.second);
    return body;
  }

  const TrainingSet& data_;
  ConditionCache conditions_;
  Label label_;
  Runtime& runtime_;
  std::vector<Row> seeds_;
};

template <Measure kMeasure>
RuleList cover_classes(const TrainingSet& data, const CoveringOptions& options, Runtime& runtime) {
  RuleList list{{}, options.class_order.back()};
  RowSet rows = data.all();
  Random random(options.seed);
  runtime.begin_stage("Learning rules", data.n_rows() - data.rows_of(list.default_label).count());
  for (const Label label : options.class_order) {
    if (label == list.default_label) break;
    const OneAgainstRest labels(data, label);
    Grower grower(data, labels.weighted(data.classes().weights), options.limits, runtime);
    Standards standards = options.standards;
    if (standards.m == 0) standards.m = m_for_class(data.measure(data.all(), label).hits);
    Generaliser generaliser(data, label, random, runtime);
    for (std::size_t n_rules = 0; static_cast<double>(n_rules) < options.max_rules; ++n_rules) {
      const Coverage base = data.measure(rows, label);
      if (base.hits == 0) break;
      const ClassJudge<kMeasure> judge(standards, base, data.n_classes());
      std::optional<Body> body = options.from_examples
                                     ? generaliser.find(rows, judge, options.limits)
                                     : grower.grow({}, rows, judge, judge.score(base));
      // The class may by now be so common that no condition is needed.
      if (!body && judge.accepts(base) && base.errors() == 0) body = Body();
      if (!body) break;
      const RowSet covered = data.rows_of(*body) &= rows;
      runtime.advance(covered.count_common(data.rows_of(label)));
      rows -= covered;
      list.rules.push_back({std::move(*body), label});
    }
  }
  return list;
}

}  // namespace

RuleList sequential_covering(const TrainingSet& data, const CoveringOptions& options,
                             Runtime& runtime) {
  switch (options.standards.measure) {
    case Measure::kAccuracy:
      return cover_classes<Measure::kAccuracy>(data, options, runtime);
    case Measure::kLaplace:
      return cover_classes<Measure::kLaplace>(data, options, runtime);
    case Measure::kMEstimate:
      return cover_classes<Measure::kMEstimate>(data, options, runtime);
    case Measure::kFoilGain:
      return cover_classes<Measure::kFoilGain>(data, options, runtime);
    default:
      return cover_classes<Measure::kLikelihoodRatio>(data, options, runtime);
  }
}

}  // namespace druid::learn
