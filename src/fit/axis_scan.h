// Finds the best condition on one column, from the sums in each of its bins.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <utility>

#include "fit/gain.h"
#include "fit/predictor.h"
#include "fit/rule.h"

namespace druid::fit {

// The sums of a body's cases that miss the head, and of those that hit it.
struct HeadSums {
  Sums misses;
  Sums hits;

  HeadSums& operator+=(const HeadSums& other) {
    misses += other.misses;
    hits += other.hits;
    return *this;
  }
  friend HeadSums operator-(const HeadSums& a, const HeadSums& b) {
    return {a.misses - b.misses, a.hits - b.hits};
  }
  double size() const { return misses.size() + hits.size(); }
  bool is_empty() const { return misses.is_empty() && hits.is_empty(); }
  double step() const {
    const Sums all = misses + hits;
    const double share = hits.curvature / (all.curvature + 1e-9);
    return Sums{hits.gradient - share * all.gradient, share * misses.curvature}.step();
  }
};

// Some bins of an axis: a run from `low` to below `high`, or else a set.
struct Choice {
  std::size_t low = 0;
  std::size_t high = 0;
  std::bitset<256> set;
  double gain = 0;
  double price = 0;

  Clause clause(std::uint32_t column, const Axis& axis) const {
    if (high == 0) {
      const auto n_named = static_cast<Level>(axis.n_named);
      return {{column, bounds_where(n_named, [&](Level code) { return set[code]; })}, price};
    }
    const Level end = high > axis.size ? axis.first_codes.back() + 1U : axis.first_codes[high];
    return {{column, {axis.first_codes[low], end}}, price};
  }
};

// Calls offer(sums, reference, price, describe) for the conditions of an axis. `reference` is the
// rows that the condition could have held in: the known ones, unless it asks which are missing.
// describe() gives the Choice. Without `both_sides`, a condition stands for its complement too.
template <typename Cell>
class AxisWalk {
 public:
  AxisWalk(const Axis& axis, const Cell* bins, bool both_sides)
      : axis_(axis), bins_(bins), both_sides_(both_sides) {
    for (std::size_t bin = 0; bin < axis.size; ++bin) known_ += bins[bin];
  }

  // With labels, the sets are those that gather the bins whose steps are highest, or lowest.
  template <typename Offer>
  void offer_all(Offer offer) const {
    if (axis_.missing_price != kNotOffered) {
      Cell all = known_;
      all += bins_[axis_.size];
      offer(bins_[axis_.size], all, axis_.missing_price, run(axis_.size, axis_.size + 1));
      if (both_sides_) offer(known_, all, axis_.missing_price, run(0, axis_.size));
    }
    if (axis_.size < 2) return;
    if (axis_.ordered) {
      offer_cuts(offer);
    } else {
      offer_labels(offer);
      if (axis_.size > 3) offer_sets(offer);
    }
  }

  // Those with `end` as one of their two ends.
  template <typename Offer>
  [[gnu::flatten]] void offer_intervals(std::size_t end, Offer offer) const {
    Cell inside{};
    for (std::size_t high = end + 1; high < axis_.size; ++high) {
      inside += bins_[high - 1];
      offer(inside, known_, axis_.end_prices[end] + axis_.end_prices[high], run(end, high));
    }
    inside = Cell{};
    for (std::size_t low = end - 1; low > 0; --low) {
      inside += bins_[low];
      offer(inside, known_, axis_.end_prices[end] + axis_.end_prices[low], run(low, end));
    }
  }

 private:
  static auto run(std::size_t low, std::size_t high) {
    return [=] { return Choice{low, high, {}}; };
  }

  template <typename Offer>
  [[gnu::flatten]] void offer_cuts(Offer offer) const {
    Cell below{};
    for (std::size_t bin = 0; bin < axis_.size; ++bin) {
      if (bin > 0) {
        offer(known_ - below, known_, axis_.cut_prices[bin], run(bin, axis_.size));
        if (both_sides_) offer(below, known_, axis_.cut_prices[bin], run(0, bin));
      }
      if (axis_.lone_prices[bin] != kNotOffered) {
        offer(bins_[bin], known_, axis_.lone_prices[bin], run(bin, bin + 1));
      }
      below += bins_[bin];
    }
  }

  template <typename Offer>
  void offer_labels(Offer offer) const {
    const bool lists_others = both_sides_ && axis_.size > 2 && axis_.n_named == axis_.size &&
                              axis_.size <= axis_.set_prices.size();
    const std::size_t end = axis_.size == 2 && !both_sides_ ? 1 : axis_.size;
    for (std::size_t bin = 0; bin < std::min(end, axis_.n_named); ++bin) {
      offer(bins_[bin], known_, axis_.set_prices[1], run(bin, bin + 1));
      if (!lists_others) continue;
      offer(known_ - bins_[bin], known_, axis_.set_prices[1], [=] {
        return Choice{0, 0, ~std::bitset<256>().set(bin)};
      });
    }
  }

  template <typename Offer>
  void offer_sets(Offer offer) const {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): filled up to n
    std::array<std::pair<double, std::size_t>, 256> order;
    std::size_t n = 0;
    for (std::size_t bin = 0; bin < axis_.n_named; ++bin) {
      if (!bins_[bin].is_empty()) order[n++] = {bins_[bin].step(), bin};
    }
    std::sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(n));
    for (const bool from_top : {true, false}) {
      const auto bin_at = [&](std::size_t i) { return order[from_top ? n - 1 - i : i].second; };
      Cell inside{};
      for (std::size_t size = 1; size <= std::min(n, axis_.set_prices.size() - 1); ++size) {
        inside += bins_[bin_at(size - 1)];
        if (size == 1 || axis_.set_prices[size] == kNotOffered) continue;
        offer(inside, known_, axis_.set_prices[size], [&] {
          Choice choice;
          for (std::size_t i = 0; i < size; ++i) choice.set.set(bin_at(i));
          return choice;
        });
      }
    }
  }

  const Axis& axis_;
  const Cell* bins_;
  bool both_sides_;
  Cell known_{};
};

// Keeps the best condition whose half gain, less its price, is over a bar.
class BestChoice {
 public:
  explicit BestChoice(double bar = -kNotOffered) : bar_(bar) {}

  bool is_found() const { return is_found_; }
  const Choice& choice() const { return choice_; }
  double bar() const { return bar_; }

  // gain(sums, reference, bar) is as Gain's. Intervals are sought only where the axis prices them:
  // from the best cut, and then from each end of the best interval in turn. A head is told by its
  // rarer side, and the outside of an interval is no condition, so a head's must be `narrow`.
  template <typename Cell, typename GainOf>
  void scan(const Axis& axis, const Cell* bins, bool both_sides, GainOf gain_of,
            bool narrow = false) {
    const AxisWalk<Cell> walk(axis, bins, both_sides);
    walk.offer_all(receiver<Cell>(gain_of));
    if (axis.end_prices.empty() || axis.size < 3) return;
    BestChoice start = *this;
    if (!is_found_) {
      start = BestChoice();
      walk.offer_all(start.receiver<Cell>(gain_of));
    }
    std::size_t end = start.choice_.low > 0 ? start.choice_.low : start.choice_.high;
    if (end == 0 || end >= axis.size) return;
    BestChoice interval;
    const auto interval_gain = [&](const Cell& sums, const Cell& reference, double bar) {
      return narrow && 2 * sums.size() > reference.size() ? 0 : gain_of(sums, reference, bar);
    };
    for (int turn = 0; turn < 3; ++turn) {
      walk.offer_intervals(end, interval.receiver<Cell>(interval_gain));
      end = interval.choice_.low == end ? interval.choice_.high : interval.choice_.low;
      if (!interval.is_found_) return;
    }
    if (interval.bar_ > bar_) *this = interval;
  }

 private:
  template <typename Cell, typename GainOf>
  auto receiver(GainOf& gain_of) {
    return [this, &gain_of](const Cell& sums, const Cell& reference, double price, auto describe) {
      const double needed = 2 * (bar_ + price);
      const double gain = gain_of(sums, reference, needed);
      // Equal splits differ only by rounding, which must not choose between them.
      if (gain <= 0 || gain * (1 - 1e-9) <= needed) return;
      choice_ = describe();
      choice_.gain = gain;
      choice_.price = price;
      bar_ = gain / 2 - price;
      is_found_ = true;
    };
  }

  double bar_;
  Choice choice_;
  bool is_found_ = false;
};

}  // namespace druid::fit
