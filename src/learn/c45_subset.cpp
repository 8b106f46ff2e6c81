#include "learn/c45_subset.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <utility>

#include "learn/information.h"

namespace druid::learn {
namespace {

// Each condition names its column and its label or threshold. The order of them is not sent.
double rule_bits(const TrainingSet& data, const Body& body) {
  double bits = 0;
  double n_conditions = 0;
  for (const Condition& condition : body) {
    const Feature& feature = data.feature(condition.column);
    const double level_bits = std::log2(feature.n_levels());
    bits += std::log2(data.n_columns()) + (feature.is_ordered() ? 1 + level_bits / 2 : level_bits);
    bits -= std::log2(++n_conditions);
  }
  return bits;
}

// A subset of rules that knows what adding or removing any one of them would cost.
class Subset {
 public:
  Subset(const ConditionCache& cache, const std::vector<Rule>& rules, Runtime& runtime)
      : data_(cache.data()),
        label_(rules.front().label),
        base_(data_.measure(data_.all(), label_)),
        chosen_(rules.size()),
        uncovered_(data_.all()),
        covered_once_(data_.n_rows()),
        order_bits_(1) {
    std::vector<Word> n_rules_in(data_.all().n_words());
    for (const Rule& rule : rules) {
      runtime.check();
      const SparseRows& cover =
          covers_.emplace_back(common_rows(cache.rows_of(rule.body), data_.all()));
      charges_.emplace_back(runtime, static_cast<double>(cover.size() * sizeof(CommonWord)));
      for (const CommonWord rows : cover) ++n_rules_in[rows.index];
      bits_.push_back(rule_bits(data_, rule.body));
      order_bits_.push_back(order_bits_.back() + std::log2(static_cast<double>(covers_.size())));
    }
    n_digits_ = bit_width(*std::max_element(n_rules_in.begin(), n_rules_in.end()));
    n_covering_.resize(n_rules_in.size() * n_digits_);
  }

  std::size_t n_rules() const { return covers_.size(); }
  const RowSet& chosen() const { return chosen_; }
  double bits() const { return theory_bits(rule_bits_, n_chosen_) + exception_bits_; }

  double bits_if_flipped(std::size_t r) const {
    const double sign = chosen_.contains(r) ? -1 : 1;
    const double theory = theory_bits(rule_bits_ + sign * bits_[r],
                                      chosen_.contains(r) ? n_chosen_ - 1 : n_chosen_ + 1);
    const Coverage covered = covered_if_flipped(r);
    return theory + (covered.cases == covered_.cases ? exception_bits_ : exceptions(covered));
  }

  void flip(std::size_t r) {
    const bool adds = !chosen_.contains(r);
    covered_ = covered_if_flipped(r);
    exception_bits_ = exceptions(covered_);
    rule_bits_ += adds ? bits_[r] : -bits_[r];
    n_chosen_ = adds ? n_chosen_ + 1 : n_chosen_ - 1;
    adds ? chosen_.insert(r) : chosen_.erase(r);
    for (const CommonWord rows : covers_[r]) count_rows(rows, adds ? 0 : ~Word{0});
  }

 private:
  // Adds 1 to the count of each of the rows, or takes 1 if `borrow` is all ones.
  void count_rows(CommonWord rows, Word borrow) {
    Word* digits = n_covering_.data() + rows.index * n_digits_;
    Word carry = rows.bits;
    const auto add_carry = [&](Word& digit) {
      const Word sum = digit ^ carry;
      carry &= digit ^ borrow;
      return digit = sum;
    };
    const Word odd = add_carry(digits[0]);
    Word several = 0;
    for (std::size_t d = 1, n = n_digits_; d < n; ++d) several |= add_carry(digits[d]);
    uncovered_.words()[rows.index] = ~(odd | several);
    covered_once_.words()[rows.index] = odd & ~several;
  }

  // The change is in the rule's rows that no other chosen rule covers.
  Coverage covered_if_flipped(std::size_t r) const {
    const Coverage own =
        data_.measure(covers_[r], chosen_.contains(r) ? covered_once_ : uncovered_, label_);
    return chosen_.contains(r) ? covered_ - own : covered_ + own;
  }
  double exceptions(Coverage covered) const { return exception_bits(covered, base_, 0.5); }
  double theory_bits(double bits, std::size_t n_rules) const {
    return kTheoryWeight * std::max(bits - order_bits_[n_rules], 0.0);
  }

  const TrainingSet& data_;
  Label label_;
  Coverage base_;
  std::vector<SparseRows> covers_;
  std::deque<ScopedCharge> charges_;
  RowSet chosen_;  // Of rules, not rows.
  // How many chosen rules cover each row: for each word of rows, a word for each binary digit.
  std::size_t n_digits_ = 0;
  std::vector<Word> n_covering_;
  RowSet uncovered_;
  RowSet covered_once_;
  std::vector<double> bits_;
  std::vector<double> order_bits_;  // log2 n!
  Coverage covered_;
  double exception_bits_ = exceptions(covered_);
  double rule_bits_ = 0;
  std::size_t n_chosen_ = 0;
};

// Makes each flip that saves bits, in order of what they saved when last all were weighed.
void descend(Subset& subset, Runtime& runtime) {
  constexpr double kLeastSaving = 1e-6;
  std::vector<std::pair<double, std::size_t>> flips;
  do {
    flips.clear();
    for (std::size_t r = 0; r < subset.n_rules(); ++r) {
      const double saving = subset.bits() - subset.bits_if_flipped(r);
      if (saving > kLeastSaving) flips.emplace_back(-saving, r);
    }
    std::sort(flips.begin(), flips.end());
    // A flip that has lost more than a little of its worth waits for the next round.
    constexpr double kWorthKept = 0.9;
    for (const auto& [change, r] : flips) {
      runtime.check();
      if (subset.bits() - subset.bits_if_flipped(r) >= -change * kWorthKept) subset.flip(r);
    }
  } while (!flips.empty());
}

}  // namespace

std::vector<Rule> choose_subset(const ConditionCache& cache, const std::vector<Rule>& rules,
                                Random random, Runtime& runtime) {
  if (rules.empty()) return {};
  Subset subset(cache, rules, runtime);
  RowSet best = subset.chosen();
  double fewest_bits = subset.bits();
  const auto keep_if_best = [&] {
    if (subset.bits() >= fewest_bits) return;
    fewest_bits = subset.bits();
    best = subset.chosen();
  };
  constexpr std::size_t kMostToTryAll = 10;
  if (rules.size() <= kMostToTryAll) {
    // A Gray code reaches every subset by single flips.
    for (Word step = 1; step < Word{1} << rules.size(); ++step) {
      runtime.check();
      subset.flip(lowest_bit(step));
      keep_if_best();
    }
  } else {
    constexpr std::uint64_t kTenths = 10;
    for (std::uint64_t tenths = 0; tenths <= kTenths; ++tenths) {
      for (std::size_t r = 0; r < rules.size(); ++r) {
        if ((random.below(kTenths) < tenths) != subset.chosen().contains(r)) subset.flip(r);
        runtime.check();
      }
      descend(subset, runtime);
      keep_if_best();
    }
  }
  std::vector<Rule> chosen;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    if (best.contains(r)) chosen.push_back(rules[r]);
  }
  return chosen;
}

}  // namespace druid::learn
