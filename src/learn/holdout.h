#pragma once

#include <cmath>
#include <vector>

#include "learn/random.h"
#include "learn/tally.h"

namespace druid::learn {

// Splits rows at random: two thirds to grow a rule on and one third to prune it, both in the class
// and outside it. A row of frequency n is n rows here, so it can fall on both sides.
class Holdout {
 public:
  struct Part {
    RowSet rows;
    const double* weights;
  };

  Holdout(const TrainingSet& data, Random& random) : data_(data), random_(random) {
    grow_.weights = prune_.weights = data.classes().weights;
    if (!data.classes().are_frequencies) return;
    grow_shares_.resize(data.n_rows());
    prune_shares_.resize(data.n_rows());
    grow_.weights = grow_shares_.data();
    prune_.weights = prune_shares_.data();
  }

  const Part& grow() const { return grow_; }
  const Part& prune() const { return prune_; }

  void split(const RowSet& rows, Label label) {
    grow_.rows = rows;
    prune_.rows.reset(data_.n_rows());
    RowSet stratum = rows;
    const auto draw = data_.classes().are_frequencies ? &Holdout::draw_units : &Holdout::draw_rows;
    (this->*draw)(stratum &= data_.rows_of(label));
    (this->*draw)(stratum ^= rows);
  }

 private:
  static constexpr std::uint64_t kFolds = 3;

  // Selection sampling: says of each of n things in turn whether it is in a random third of them.
  class Third {
   public:
    Third(std::uint64_t n, Random& random)
        : left_(n), wanted_(n / kFolds), random_(random.next()) {}
    std::uint64_t takes_next() {
      const auto taken = static_cast<std::uint64_t>(random_.below(left_--) < wanted_);
      wanted_ -= taken;
      return taken;
    }

   private:
    std::uint64_t left_;
    std::uint64_t wanted_;
    Random random_;
  };

  void draw_rows(const RowSet& stratum) {
    Third third(stratum.count(), random_);
    for (std::size_t w = 0; w < stratum.n_words(); ++w) {
      Word taken = 0;
      for (Word rest = stratum.words()[w]; rest != 0; rest &= rest - 1) {
        taken |= third.takes_next() << lowest_bit(rest);
      }
      prune_.rows.words()[w] |= taken;
    }
    grow_.rows -= prune_.rows;
  }

  // Each whole three cases of a row are shared out exactly, and the odd ones are drawn.
  void draw_units(const RowSet& stratum) {
    const double* weights = data_.classes().weights;
    const auto odd_weight = [&](std::size_t row) { return std::fmod(weights[row], kFolds); };
    double n_units = 0;
    stratum.for_each([&](std::size_t row) { n_units += odd_weight(row); });
    Third third(static_cast<std::uint64_t>(n_units), random_);
    stratum.for_each([&](std::size_t row) {
      double odd = odd_weight(row);
      double held = (weights[row] - odd) / kFolds;
      while (odd > 0) {
        held += static_cast<double>(third.takes_next());
        --odd;
      }
      prune_shares_[row] = held;
      grow_shares_[row] = weights[row] - held;
      if (held > 0) prune_.rows.insert(row);
      if (held == weights[row]) grow_.rows.erase(row);
    });
  }

  const TrainingSet& data_;
  Random& random_;
  Part grow_{};
  Part prune_{};
  std::vector<double> grow_shares_;  // Of each row's frequency.
  std::vector<double> prune_shares_;
};

}  // namespace druid::learn
