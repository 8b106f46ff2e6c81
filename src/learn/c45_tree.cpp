#include "learn/c45_tree.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "learn/information.h"
#include "learn/tally.h"

namespace druid::learn {
namespace {

constexpr double kSlack = 1e-3;

// A row whose value is missing goes down every branch, with part of its weight.
struct Node {
  std::vector<Row> rows;
  std::vector<double> parts;
  double total = 0;

  void add(Row row, double part, const Labelling& classes) {
    rows.push_back(row);
    parts.push_back(part);
    total += part * classes.weight(row);
  }
};

// `gain` and `split_bits` are totals over the node's rows. `cut` is 0 for a branch to each level,
// and the column's missing level to part the missing values from the known.
struct Split {
  std::uint32_t column;
  Level cut;
  double gain;
  double split_bits;
};

class TreeGrower {
 public:
  TreeGrower(const TrainingSet& data, double min_cases, Runtime& runtime)
      : data_(data),
        min_cases_(min_cases),
        runtime_(runtime),
        weights_(data.n_rows()),
        unplaced_(data.all()),
        tally_(data, {data.classes().labels, data.n_classes(), weights_.data()}) {}

  // Adds the leaves under the node, and returns the weight that they misclassify.
  double grow(Node node, std::vector<Rule>& leaves) {
    constexpr std::size_t kDeepest = 500;  // Keeps the recursion within the stack.
    runtime_.check();
    std::vector<double> counts(data_.n_classes());
    for (std::size_t i = 0; i < node.rows.size(); ++i) {
      const Row row = node.rows[i];
      weights_[row] = node.parts[i] * data_.classes().weight(row);
      counts[data_.classes().labels[row]] += weights_[row];
    }
    const Label label = majority(counts.data(), counts.size());
    const double total = node.total;
    const double leaf_errors = total - counts[label];
    std::optional<Split> split;
    if (leaf_errors > kSlack && total >= 2 * min_cases_ && path_.size() < kDeepest) {
      tally_.assign(node.rows);
      split = with_width(counts.size(), [&](auto width) { return choose_split(total, width); });
    }
    if (split) {
      const std::size_t n_leaves = leaves.size();
      const double errors = grow_branches(std::move(node), *split, leaves);
      if (errors < leaf_errors - kSlack) return errors;
      leaves.resize(n_leaves);
    } else {
      runtime_.advance(static_cast<std::uint64_t>(total));
      for (const Row row : node.rows) {
        if (unplaced_.contains(row)) placed_.push_back(row);
        unplaced_.erase(row);
      }
    }
    if (total >= 1) leaves.push_back({leaf_body(), label});
    return leaf_errors;
  }

  // A row whose parts were all rounded away has reached no leaf, and comes last.
  std::vector<Row> take_rows() {
    unplaced_.for_each([&](std::size_t row) { placed_.push_back(static_cast<Row>(row)); });
    return std::move(placed_);
  }

 private:
  // Rows that lack a value have passed the conditions on it only in part, and a rule passes none.
  Body leaf_body() const {
    Body body;
    for (const Condition& step : path_) {
      if (data_.asks_for_missing(step)) {
        const auto is_on_column = [&](const Condition& c) { return c.column == step.column; };
        body.erase(std::remove_if(body.begin(), body.end(), is_on_column), body.end());
      }
      body.push_back(step);
    }
    return body;
  }

  double grow_branches(Node node, const Split& split, std::vector<Rule>& leaves) {
    const Level n_levels = data_.feature(split.column).n_levels();
    const bool parts_missing = split.cut == n_levels;
    std::map<Level, Node> branches;  // By their lowest level.
    Node missing;
    for (std::size_t i = 0; i < node.rows.size(); ++i) {
      const Level level = data_.level(node.rows[i], split.column);
      const Level low = split.cut == 0 ? level : split.cut * static_cast<Level>(level >= split.cut);
      (level == n_levels && !parts_missing ? missing : branches[low])
          .add(node.rows[i], node.parts[i], data_.classes());
    }
    const double known = node.total - missing.total;
    node = Node();
    double errors = 0;
    for (auto& [low, branch] : branches) {
      const double share = branch.total / known;
      for (std::size_t i = 0; i < missing.rows.size(); ++i) {
        // On this grid sums are exact, so ties between splits are not broken by rounding.
        constexpr double kGrid = 1 << 20;
        const double part = std::rint(missing.parts[i] * share * kGrid) / kGrid;
        if (part > 0) branch.add(missing.rows[i], part, data_.classes());
      }
      const bool is_one_level = split.cut == 0 || low == n_levels;
      const Level high = is_one_level ? low + 1 : (low == 0 ? split.cut : n_levels);
      path_.push_back({split.column, {low, high}});
      errors += grow(std::move(branch), leaves);
      path_.pop_back();
    }
    return errors;
  }

  // The highest gain ratio among the splits of at least average gain.
  template <typename Width>
  std::optional<Split> choose_split(double total, Width width) {
    std::vector<Split> splits;
    double sum = 0;
    double n_averaged = 0;
    for (std::uint32_t c = 0; c < data_.n_columns(); ++c) {
      const Feature& feature = data_.feature(c);
      const std::optional<Split> split = split_column(c, total, width);
      if (!split) continue;
      splits.push_back(*split);
      // A column with nearly as many labels as rows has a gain that no other could approach.
      constexpr double kManyLabels = 0.3;
      if (feature.is_ordered() || feature.n_levels() < kManyLabels * root_total_) {
        sum += split->gain;
        ++n_averaged;
      }
    }
    const double least_gain = sum / std::max(n_averaged, 1.0) - kSlack * total;
    std::optional<Split> best;
    for (const Split& split : splits) {
      if (split.gain < least_gain || split.split_bits <= kSlack * total) continue;
      if (!best || split.gain * best->split_bits > best->gain * split.split_bits) best = split;
    }
    return best;
  }

  // By the column's values or by whether it has one, whichever gains more.
  template <typename Width>
  std::optional<Split> split_column(std::uint32_t column, double total, Width width) {
    const Feature& feature = data_.feature(column);
    const auto known = tally_.known(column, width);
    const double known_bits = bits_.label_bits(known.data(), width);
    const double n_known = sum_of(known.data(), width);
    const double n_missing = sum_of(tally_.missing(column), width);
    std::optional<Split> split =
        feature.is_ordered() ? split_in_two(column, n_known, width) : split_by_level(column, width);
    if (split) {
      split->gain += known_bits;
      split->split_bits += bits_(total) - bits_(n_missing);
      if (split->gain < (feature.is_ordered() ? 0 : -kSlack)) split.reset();
    }
    if (std::min(n_known, n_missing) < min_cases_) return split;
    // Like a threshold, this choice is charged for: one bit.
    const double gain = bits_.label_bits(tally_.totals().data(), width) - known_bits -
                        bits_.label_bits(tally_.missing(column), width) - 1;
    if (gain <= (split ? split->gain : 0)) return split;
    return Split{column, feature.n_levels(), gain,
                 bits_(total) - bits_(n_known) - bits_(n_missing)};
  }

  // This and split_in_two() give only the terms that depend on the branches.
  template <typename Width>
  std::optional<Split> split_by_level(std::uint32_t column, Width width) {
    Split split{column, 0, 0, 0};
    int n_large = 0;
    tally_.for_each_level(column, width, [&](Level /*level*/, const double* counts) {
      const double cases = sum_of(counts, width);
      n_large += static_cast<int>(cases >= min_cases_);
      split.gain -= bits_.label_bits(counts, width);
      split.split_bits -= bits_(cases);
    });
    return n_large >= 2 ? std::optional(split) : std::nullopt;
  }

  template <typename Width>
  std::optional<Split> split_in_two(std::uint32_t column, double known, Width width) {
    constexpr double kLargestMinimum = 25;
    const double least =
        std::max(min_cases_, std::min(known / (10 * static_cast<double>(width)), kLargestMinimum));
    std::optional<Split> best;
    double n_tried = 0;
    tally_.for_each_cut(column, width, [&](Level cut, const double* below, const double* above) {
      const double n_below = sum_of(below, width);
      if (n_below < least || known - n_below < least) return;
      ++n_tried;
      const double gain = -bits_.label_bits(below, width) - bits_.label_bits(above, width);
      if (best && gain <= best->gain) return;
      best = {column, cut, gain, -bits_(n_below) - bits_(known - n_below)};
    });
    // Naming the threshold costs bits too (Quinlan 1996).
    if (best) best->gain -= std::log2(n_tried);
    return best;
  }

  const TrainingSet& data_;
  double min_cases_;
  Runtime& runtime_;
  double root_total_ = data_.measure(data_.all(), 0).cases;
  const NLogN& bits_ = n_log_n();
  std::vector<double> weights_;  // Of the rows of the node in hand.
  RowSet unplaced_;
  std::vector<Row> placed_;
  Tally tally_;
  Body path_;
};

}  // namespace

Tree grow_tree(const TrainingSet& data, double min_cases, Runtime& runtime) {
  Node root;
  for (Row row = 0; row < data.n_rows(); ++row) root.add(row, 1, data.classes());
  runtime.begin_stage("Growing a tree", static_cast<std::uint64_t>(root.total));
  std::vector<Rule> leaves;
  TreeGrower grower(data, min_cases, runtime);
  grower.grow(std::move(root), leaves);
  return {std::move(leaves), grower.take_rows()};
}

}  // namespace druid::learn
