#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "learn/holdout.h"
#include "learn/information.h"
#include "learn/learners.h"
#include "learn/prune.h"

namespace druid::learn {
namespace {

double count_possible_conditions(const TrainingSet& data) {
  double n = 0;
  for (std::size_t c = 0; c < data.n_columns(); ++c) {
    n += (data.feature(c).is_ordered() ? 2.0 : 1.0) * data.feature(c).n_levels();
    if (data.feature(c).has_missing()) n += 2;
  }
  return n;
}

// RIPPERk for one class against the others among `rows`.
class ClassRipper {
 public:
  ClassRipper(const TrainingSet& data, const RowSet& rows, Label label, double min_hits,
              Random& random, Runtime& runtime)
      : data_(data),
        rows_(rows),
        label_(label),
        base_(data.measure(rows, label)),
        n_conditions_(count_possible_conditions(data)),
        judge_({Measure::kFoilGain, min_hits}, base_, 2),
        labels_(data, label),
        holdout_(data, random),
        grower_(data, labels_.weighted(holdout_.grow().weights), {}, runtime),
        runtime_(runtime) {}

  // IREP*: adds rules for the rows of the class that are still uncovered.
  void add_rules() {
    constexpr double kMostSurplusBits = 64;
    RowSet covered = cover_of(0, rules_.size());
    double theory = 0;
    double fewest_bits = exceptions(data_.measure(covered, label_));
    for (;;) {
      const RowSet rest = RowSet(rows_) -= covered;
      if (rest.count_common(data_.rows_of(label_)) == 0) break;
      split(rest);
      std::optional<Entry> entry = learn({}, holdout_.prune().rows, [](Coverage rule) {
        return (rule.hits + 1) / (rule.cases + 2);
      });
      if (!entry) break;
      covered |= entry->rows;
      theory += entry->bits;
      const double bits = theory + exceptions(data_.measure(covered, label_));
      if (bits > fewest_bits + kMostSurplusBits) break;
      fewest_bits = std::min(fewest_bits, bits);
      rules_.push_back(std::move(*entry));
      runtime_.require(3 * data_.set_bytes() * static_cast<double>(rules_.size()));
    }
  }

  // Sets each rule against a replacement and a revision, and keeps the one of fewest bits.
  void optimise() {
    for (std::size_t r = 0; r < rules_.size(); ++r) {
      split(RowSet(rows_) -= cover_of(0, r));
      // The whole rule set's errors change only where no other rule fires.
      const RowSet decisive = RowSet(holdout_.prune().rows) -= cover_of(r + 1, rules_.size());
      const auto worth = [](Coverage rule) { return rule.hits - rule.errors(); };
      double fewest_bits = simplify(nullptr);
      for (const Body& start : {Body(rules_[r].rule.body), Body()}) {
        std::optional<Entry> variant = learn(start, decisive, worth);
        if (!variant) continue;
        std::swap(rules_[r], *variant);
        const double bits = simplify(nullptr);
        if (bits >= fewest_bits) std::swap(rules_[r], *variant);
        fewest_bits = std::min(fewest_bits, bits);
      }
    }
  }

  void delete_costly_rules() {
    std::vector<std::size_t> costly;
    simplify(&costly);
    for (const std::size_t r : costly)
      rules_.erase(rules_.begin() + static_cast<std::ptrdiff_t>(r));
  }

  // Returns the rows that the rules cover.
  RowSet append_to(std::vector<Rule>& list) const {
    for (const Entry& entry : rules_) list.push_back(entry.rule);
    return cover_of(0, rules_.size());
  }

 private:
  struct Entry {
    Rule rule;
    RowSet rows;
    double bits;
  };

  void split(const RowSet& rows) {
    holdout_.split(rows, label_);
    grower_.forget_weights();
  }

  template <typename Worth>
  std::optional<Entry> learn(const Body& start, const RowSet& prune_rows, Worth worth) {
    Rule rule{grower_.grow(start, holdout_.grow().rows, judge_).value_or(start), label_};
    if (rule.body.empty()) return std::nullopt;
    cut_tail(rule, data_, prune_rows, holdout_.prune().weights, worth);
    const auto k = static_cast<double>(rule.body.size());
    const double length_bits = std::log2(k) + (k > 1 ? 2 * std::log2(std::log2(k)) : 0);
    double bits = kTheoryWeight * (length_bits + subset_bits(n_conditions_, k, k / n_conditions_));
    // A few rows with many gaps make pure rules by luck, so asking for a gap costs more.
    constexpr double kMissingBits = 2;
    for (const Condition& condition : rule.body) {
      if (data_.asks_for_missing(condition)) bits += kMissingBits;
    }
    RowSet covered = data_.rows_of(rule.body) &= rows_;
    return Entry{std::move(rule), std::move(covered), bits};
  }

  RowSet cover_of(std::size_t first, std::size_t end) const {
    RowSet covered(data_.n_rows());
    for (std::size_t r = first; r < end; ++r) covered |= rules_[r].rows;
    return covered;
  }

  double exceptions(Coverage covered) const {
    return exception_bits(covered, base_, base_.accuracy());
  }

  // The description length that is left once each rule that adds to it is deleted, from the last
  // to the first. Lists those rules in `costly`, unless it is null.
  double simplify(std::vector<std::size_t>* costly) {
    earlier_.resize(rules_.size() + 1, RowSet(data_.n_rows()));
    for (std::size_t r = 0; r < rules_.size(); ++r)
      (earlier_[r + 1] = earlier_[r]) |= rules_[r].rows;
    Coverage kept = data_.measure(earlier_.back(), label_);
    double theory = 0;
    RowSet later(data_.n_rows());
    for (std::size_t r = rules_.size(); r-- > 0;) {
      const Coverage without = data_.measure(earlier_[r] |= later, label_);
      // A rule for a rare class can save bits and yet add errors.
      const bool adds_errors = kept.errors() - without.errors() >= kept.hits - without.hits;
      if (adds_errors || exceptions(without) <= exceptions(kept) + rules_[r].bits) {
        kept = without;
        if (costly != nullptr) costly->push_back(r);
      } else {
        theory += rules_[r].bits;
        later |= rules_[r].rows;
      }
    }
    earlier_.front().reset(data_.n_rows());
    return theory + exceptions(kept);
  }

  const TrainingSet& data_;
  const RowSet& rows_;
  Label label_;
  Coverage base_;
  double n_conditions_;
  ClassJudge<Measure::kFoilGain> judge_;
  OneAgainstRest labels_;
  Holdout holdout_;
  Grower grower_;
  Runtime& runtime_;
  std::vector<Entry> rules_;
  std::vector<RowSet> earlier_;
};

}  // namespace

RuleList ripper(const TrainingSet& data, const RipperOptions& options, Runtime& runtime) {
  RuleList list;
  RowSet rows = data.all();
  Random random(options.seed);
  const auto n_passes = static_cast<std::uint64_t>(options.passes);
  runtime.begin_stage("Learning rules", (data.n_classes() - 1) * (n_passes + 1));
  for (Label label = data.n_classes() - 1; label > 0; --label) {
    ClassRipper learner(data, rows, label, options.min_hits, random, runtime);
    for (std::uint64_t pass = 0; pass <= n_passes; ++pass) {
      learner.optimise();
      learner.add_rules();
      learner.delete_costly_rules();
      runtime.advance(1);
      runtime.check();
    }
    rows -= learner.append_to(list.rules);
  }
  return list;
}

}  // namespace druid::learn
