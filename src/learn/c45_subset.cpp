#include "learn/c45_subset.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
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
  Subset(const TrainingSet& data, const std::vector<Rule>& rules, Runtime& runtime)
      : data_(data),
        rules_(rules),
        classes_(data.classes()),
        label_(rules.front().label),
        base_(data.measure(data.all(), label_)),
        row_words_(divide_up(rules.size(), kWordBits)),
        charge_(runtime, data.set_bytes() * static_cast<double>(row_words_ * kWordBits)),
        chosen_(rules.size()),
        rules_of_row_(data.n_rows() * row_words_),
        n_digits_(static_cast<std::size_t>(std::log2(rules.size())) + 1),
        n_covering_(data.all().n_words() * n_digits_),
        order_bits_(1) {
    for (std::size_t r = 0; r < rules.size(); ++r) {
      runtime.check();
      const RowSet cover = data.rows_of(rules[r].body);
      own_.push_back(data.measure(cover, label_));
      bits_.push_back(rule_bits(data, rules[r].body));
      order_bits_.push_back(order_bits_.back() + std::log2(static_cast<double>(r + 1)));
      cover.for_each([&](std::size_t row) {
        rules_of_row_[row * row_words_ + r / kWordBits] |= Word{1} << r % kWordBits;
      });
    }
  }

  std::size_t n_rules() const { return rules_.size(); }
  const RowSet& chosen() const { return chosen_; }
  double bits() const { return theory_bits(rule_bits_, n_chosen_) + exception_bits_; }

  double bits_if_flipped(std::size_t r) const {
    const double sign = chosen_.contains(r) ? -1 : 1;
    const double theory = theory_bits(rule_bits_ + sign * bits_[r],
                                      chosen_.contains(r) ? n_chosen_ - 1 : n_chosen_ + 1);
    return theory + (own_[r].cases == 0 ? exception_bits_ : exceptions(shifted(r, sign)));
  }

  void flip(std::size_t r) {
    const bool adds = !chosen_.contains(r);
    const double sign = adds ? 1 : -1;
    const Coverage own = own_[r];
    covered_ = shifted(r, sign);
    exception_bits_ = exceptions(covered_);
    rule_bits_ += sign * bits_[r];
    n_chosen_ = adds ? n_chosen_ + 1 : n_chosen_ - 1;
    chosen_.erase(r);
    // Found again each time, since keeping every rule's rows would double the memory.
    const RowSet cover = data_.rows_of(rules_[r].body);
    for (std::size_t w = 0; w < cover.n_words(); ++w) {
      const Word rows = cover.words()[w];
      if (rows == 0) continue;
      if (!adds) count_rows(w, rows, ~Word{0});
      share_rows(w, rows, -sign);
      if (adds) count_rows(w, rows, 0);
    }
    if (adds) chosen_.insert(r);
    own_[r] = own;
  }

 private:
  // Adds 1 to the count of each of the rows in word w, or takes 1 if `borrow` is all ones.
  void count_rows(std::size_t w, Word rows, Word borrow) {
    Word* digits = n_covering_.data() + w * n_digits_;
    for (std::size_t d = 0; d < n_digits_; ++d) {
      const Word carry = rows & (digits[d] ^ borrow);
      digits[d] ^= rows;
      rows = carry;
    }
  }

  // A row is the own of the one chosen rule that covers it, or of all its rules if none is chosen.
  void share_rows(std::size_t w, Word rows, double sign) {
    const Word* digits = n_covering_.data() + w * n_digits_;
    for (std::size_t d = 1; d < n_digits_; ++d) rows &= ~digits[d];
    for (; rows != 0; rows &= rows - 1) {
      const auto row = static_cast<Row>(w * kWordBits + lowest_bit(rows));
      const double cases = sign * classes_.weight(row);
      const double hits = classes_.labels[row] == label_ ? cases : 0;
      const Word any_rule = (digits[0] >> lowest_bit(rows) & 1U) - 1;
      for (std::size_t v = 0; v < row_words_; ++v) {
        Word owners = rules_of_row_[row * row_words_ + v] & (chosen_.words()[v] | any_rule);
        for (; owners != 0; owners &= owners - 1) {
          Coverage& own = own_[v * kWordBits + lowest_bit(owners)];
          own = {own.cases + cases, own.hits + hits};
        }
      }
    }
  }

  Coverage shifted(std::size_t r, double sign) const {
    return {covered_.cases + sign * own_[r].cases, covered_.hits + sign * own_[r].hits};
  }
  double exceptions(Coverage covered) const { return exception_bits(covered, base_, 0.5); }
  double theory_bits(double bits, std::size_t n_rules) const {
    return kTheoryWeight * std::max(bits - order_bits_[n_rules], 0.0);
  }

  const TrainingSet& data_;
  const std::vector<Rule>& rules_;
  Labelling classes_;
  Label label_;
  Coverage base_;
  std::size_t row_words_;
  ScopedCharge charge_;
  RowSet chosen_;  // Of rules, not rows.
  std::vector<Word> rules_of_row_;
  // How many chosen rules cover each row: for each word of rows, a word for each binary digit.
  std::size_t n_digits_;
  std::vector<Word> n_covering_;
  std::vector<Coverage> own_;  // Each rule's rows that no other chosen rule covers.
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

std::vector<Rule> choose_subset(const TrainingSet& data, const std::vector<Rule>& rules,
                                Random random, Runtime& runtime) {
  if (rules.empty()) return {};
  Subset subset(data, rules, runtime);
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
