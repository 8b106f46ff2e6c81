#include "learn/c45_subset.h"

#include <cmath>
#include <cstdint>

#include "learn/information.h"

namespace druid::learn {
namespace {

// Each test names its column and its label or threshold. The order of the tests is not sent.
double rule_bits(const TrainingSet& data, const Body& body) {
  double bits = 0;
  double n_tests = 0;
  for (const Test& test : body) {
    const Feature& feature = data.feature(test.column);
    const double level_bits = std::log2(feature.n_levels());
    bits += std::log2(data.n_columns()) + (feature.is_ordered() ? 1 + level_bits / 2 : level_bits);
    bits -= std::log2(++n_tests);
  }
  return bits;
}

// A subset of rules that knows what adding or removing any one of them would cost.
class Subset {
 public:
  Subset(const TrainingSet& data, const std::vector<Rule>& rules, Runtime& runtime)
      : classes_(data.classes()),
        label_(rules.front().label),
        base_(data.measure(data.all(), label_)),
        row_words_(divide_up(rules.size(), kWordBits)),
        charge_(runtime, 2 * data.set_bytes() * static_cast<double>(row_words_ * kWordBits)),
        is_chosen_(rules.size()),
        rules_of_row_(data.n_rows() * row_words_),
        row_states_(data.n_rows()),
        order_bits_(1) {
    for (std::size_t r = 0; r < rules.size(); ++r) {
      runtime.check();
      covers_.push_back(data.rows_of(rules[r].body));
      own_.push_back(data.measure(covers_[r], label_));
      bits_.push_back(rule_bits(data, rules[r].body));
      order_bits_.push_back(order_bits_.back() + std::log2(static_cast<double>(r + 1)));
      covers_[r].for_each([&](std::size_t row) {
        rules_of_row_[row * row_words_ + r / kWordBits] |= Word{1} << r % kWordBits;
      });
    }
  }

  const std::vector<bool>& chosen() const { return is_chosen_; }
  double bits() const { return theory_bits(rule_bits_, n_chosen_) + exception_bits_; }

  double bits_if_flipped(std::size_t r) const {
    const double sign = is_chosen_[r] ? -1 : 1;
    const double theory =
        theory_bits(rule_bits_ + sign * bits_[r], is_chosen_[r] ? n_chosen_ - 1 : n_chosen_ + 1);
    return theory + (own_[r].cases == 0 ? exception_bits_ : exceptions(shifted(r, sign)));
  }

  void flip(std::size_t r) {
    const bool adds = !is_chosen_[r];
    const double sign = adds ? 1 : -1;
    const Coverage own = own_[r];
    covered_ = shifted(r, sign);
    exception_bits_ = exceptions(covered_);
    rule_bits_ += sign * bits_[r];
    n_chosen_ = adds ? n_chosen_ + 1 : n_chosen_ - 1;
    is_chosen_[r] = adds;
    const auto id = static_cast<std::uint32_t>(r);
    covers_[r].for_each([&](std::size_t row) {
      RowState& state = row_states_[row];
      const RowState others = adds ? state : RowState{state.n_rules - 1, state.ids ^ id};
      state = adds ? RowState{state.n_rules + 1, state.ids ^ id} : others;
      if (others.n_rules <= 1) share_row(static_cast<Row>(row), others, -sign);
    });
    own_[r] = own;
  }

 private:
  // The chosen rules that cover a row. If there is one, the exclusive or of their ids names it.
  struct RowState {
    std::uint32_t n_rules = 0;
    std::uint32_t ids = 0;
  };

  void share_row(Row row, RowState others, double sign) {
    const double cases = sign * classes_.weight(row);
    const double hits = classes_.labels[row] == label_ ? cases : 0;
    const auto credit = [&](std::size_t r) {
      own_[r] = {own_[r].cases + cases, own_[r].hits + hits};
    };
    if (others.n_rules == 1) return credit(others.ids);
    for (std::size_t w = 0; w < row_words_; ++w) {
      for (Word rest = rules_of_row_[row * row_words_ + w]; rest != 0; rest &= rest - 1) {
        credit(w * kWordBits + lowest_bit(rest));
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

  Labelling classes_;
  Label label_;
  Coverage base_;
  std::size_t row_words_;
  ScopedCharge charge_;
  std::vector<bool> is_chosen_;
  std::vector<RowSet> covers_;
  std::vector<Word> rules_of_row_;
  std::vector<RowState> row_states_;
  std::vector<Coverage> own_;  // Each rule's rows that no other chosen rule covers.
  std::vector<double> bits_;
  std::vector<double> order_bits_;  // log2 n!
  Coverage covered_;
  double exception_bits_ = exceptions(covered_);
  double rule_bits_ = 0;
  std::size_t n_chosen_ = 0;
};

void descend(Subset& subset, Runtime& runtime) {
  constexpr double kLeastSaving = 1e-6;
  const std::size_t n = subset.chosen().size();
  for (;;) {
    runtime.check();
    std::size_t best = n;
    double fewest_bits = subset.bits() - kLeastSaving;
    for (std::size_t r = 0; r < n; ++r) {
      const double bits = subset.bits_if_flipped(r);
      if (bits >= fewest_bits) continue;
      fewest_bits = bits;
      best = r;
    }
    if (best == n) return;
    subset.flip(best);
  }
}

}  // namespace

std::vector<Rule> choose_subset(const TrainingSet& data, const std::vector<Rule>& rules,
                                Random random, Runtime& runtime) {
  if (rules.empty()) return {};
  Subset subset(data, rules, runtime);
  std::vector<bool> best = subset.chosen();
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
        if ((random.below(kTenths) < tenths) != subset.chosen()[r]) subset.flip(r);
        runtime.check();
      }
      descend(subset, runtime);
      keep_if_best();
    }
  }
  std::vector<Rule> chosen;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    if (best[r]) chosen.push_back(rules[r]);
  }
  return chosen;
}

}  // namespace druid::learn
