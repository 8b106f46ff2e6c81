// Grows a rule from general to specific by beam search. Every direct learner uses it, with a judge:
//
//   Width width()                     The number of labels in each `counts`.
//   Label label(counts)               The class that such a rule would predict.
//   Score score(counts, parent, bar)  May be Score() for anything that cannot reach `bar`.
//   bool accepts(counts)              Whether such a rule may be the result.
//   bool could_beat(counts, best)     Whether any refinement of such a rule could.
//   Ceiling ceiling(sure, maybe, parent)
//                                     The most that a rule could do with all the `sure` counts and
//                                     any of the `maybe` ones.
//   bool is_relative()                Whether a score is a gain over the parent. Then scores of
//                                     different steps do not compare, and the last step wins.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "learn/condition_test.h"
#include "learn/floors.h"
#include "learn/score.h"
#include "learn/tally.h"

namespace druid::learn {

struct GrowLimits {
  std::size_t beam = 1;
  double max_length = std::numeric_limits<double>::infinity();
  bool prunes = false;  // Whether each condition must pass a ConditionTest.
};

class Grower {
 public:
  Grower(const TrainingSet& data, Labelling labelling, GrowLimits limits, Runtime& runtime)
      : data_(data),
        limits_(limits),
        runtime_(runtime),
        root_(data, labelling),
        tally_(root_),
        columns_(data.n_columns()) {
    // The higher the best score so far, the more of a wide column can be skipped.
    std::iota(columns_.begin(), columns_.end(), 0);
    std::stable_partition(columns_.begin(), columns_.end(),
                          [&](std::uint32_t c) { return !data.feature(c).is_wide(); });
  }

  void forget_weights() {
    root_.forget();
    tally_.forget();
  }

  // The best accepted refinement of `start` on `rows` that beats `bar`, if there is one.
  template <typename Judge>
  std::optional<Body> grow(const Body& start, const RowSet& rows, const Judge& judge,
                           Score bar = {}) {
    std::vector<Member> beam{{start, data_.rows_of(start)}};
    beam.front().rows &= rows;
    std::optional<Body> best;
    // The root has its own tally, since it changes little from one rule to the next.
    for (Tally* tally = &root_; !beam.empty(); tally = &tally_) {
      if (static_cast<double>(beam.front().body.size()) >= limits_.max_length) break;
      offers_.clear();
      winner_ = {judge.is_relative() ? Score() : bar, kNobody, {}};
      for (std::size_t m = 0; m < beam.size(); ++m) {
        runtime_.check();
        tally->move_to(beam[m].rows);
        if (judge.could_beat(tally->totals().data(), winner_.score)) refine(m, *tally, judge);
      }
      if (winner_.member != kNobody) {
        best = beam[winner_.member].body;
        best->push_back(winner_.range.condition());
        bar = winner_.score;
      }
      const bool is_finished = judge.is_relative() && winner_.member != kNobody && winner_.is_final;
      beam = is_finished ? std::vector<Member>() : next_beam(beam);
    }
    return best;
  }

 private:
  static constexpr std::size_t kNobody = std::numeric_limits<std::size_t>::max();

  struct Member {
    Body body;
    RowSet rows;
  };
  // The candidates are too many to make a Condition of each.
  struct LevelRange {
    std::uint32_t column = 0;
    Level low = 0;
    Level high = 0;

    Condition condition() const { return {column, {low, high}}; }
  };
  struct Offer {
    Score score;
    std::size_t member = kNobody;
    LevelRange range;
    bool is_final = false;
  };

  template <typename Judge>
  void refine(std::size_t member, Tally& tally, const Judge& judge) {
    const auto width = judge.width();
    const double* parent = tally.totals().data();
    const double parent_cases = sum_of(parent, width);
    const ConditionTest test(limits_.prunes, parent_cases);
    const auto passes = [&](const double* counts) {
      const Label k = judge.label(counts);
      return test.passes({sum_of(counts, width), counts[k]}, {parent_cases, parent[k]});
    };
    const auto consider = [&](LevelRange range, const double* counts, Offer& offer) {
      const Score score = judge.score(counts, parent, offer.score);
      if (!(score > winner_.score || score > offer.score) || !passes(counts)) return;
      if (score > winner_.score && judge.accepts(counts)) {
        winner_ = {score, member, range, !judge.could_beat(counts, score)};
      }
      if (score > offer.score && judge.could_beat(counts, winner_.score)) {
        offer = {score, member, range};
      }
    };
    const auto offer_alone = [&](LevelRange range, const double* counts) {
      Offer offer = entry_bar();
      if (sum_of(counts, width) < parent_cases) consider(range, counts, offer);
      submit(offer);
    };
    const auto could_pass = [&](const double* sure, const double* maybe) {
      const double n_sure = sum_of(sure, width);
      const double n_maybe = sum_of(maybe, width);
      for (std::size_t k = 0; k < width; ++k) {
        if (test.could_pass({n_sure, sure[k]}, {n_maybe, maybe[k]}, {parent_cases, parent[k]})) {
          return true;
        }
      }
      return false;
    };
    const auto may_matter = [&](const double* sure, const double* maybe, const Offer& offer,
                                double floor) {
      const Ceiling ceiling = judge.ceiling(sure, maybe, parent);
      if (ceiling.quality == Score().quality) return false;
      const bool may_win = ceiling.quality >= winner_.score.quality && ceiling.is_acceptable &&
                           (!judge.is_relative() || ceiling.quality >= floor);
      const bool may_be_offered = ceiling.quality >= std::max(offer.score.quality, floor) &&
                                  ceiling.refined >= winner_.score.quality;
      return (may_win || may_be_offered) && could_pass(sure, maybe);
    };
    const auto floors_of = [&](std::uint32_t c) {
      if (!data_.feature(c).is_ordered() || !tally.has_full_bins(c)) return Floors();
      return find_floors(tally, c, judge, passes, winner_.score.quality);
    };
    // If only the highest gain goes on, the highest floor serves every column.
    const bool shares_floor = judge.is_relative() && limits_.beam == 1;
    double shared_floor = Score().quality;
    for (std::uint32_t c = 0; shares_floor && c < data_.n_columns(); ++c) {
      const Floors floors = floors_of(c);
      shared_floor = std::max({shared_floor, floors.lower, floors.upper});
    }
    for (const std::uint32_t c : columns_) {
      const Feature& feature = data_.feature(c);
      if (!feature.is_ordered()) {
        tally.for_each_level(c, width, [&](Level level, const double* counts) {
          offer_alone({c, level, level + 1}, counts);
        });
        continue;
      }
      // Neighbouring thresholds would fill the beam with near copies, so each side offers one.
      Offer lower = entry_bar();
      Offer upper = lower;
      const Floors floors = shares_floor ? Floors{shared_floor, shared_floor} : floors_of(c);
      tally.for_each_cut(
          c, width,
          [&](Level cut, const double* below, const double* above) {
            consider({c, 0, cut}, below, lower);
            consider({c, cut, feature.n_levels()}, above, upper);
          },
          [&](const Tally::Bin& bin) {
            return may_matter(bin.below, bin.inside, lower, floors.lower) ||
                   may_matter(bin.above, bin.inside, upper, floors.upper);
          });
      submit(lower);
      submit(upper);
    }
    // These come last, so a tie goes to a condition on values.
    for (const std::uint32_t c : columns_) {
      const Feature& feature = data_.feature(c);
      if (!feature.has_missing()) continue;
      const Level missing = feature.n_levels();
      offer_alone({c, missing, missing + 1}, tally.missing(c));
      offer_alone({c, 0, missing}, tally.known(c, width).data());
    }
  }

  // Two members can reach the same rule, so nearly twice the beam is kept.
  std::size_t most_offers() const { return 2 * limits_.beam - 1; }

  Offer entry_bar() const {
    return {offers_.size() < most_offers() ? Score() : offers_.back().score, kNobody, {}};
  }

  void submit(const Offer& offer) {
    if (offer.member == kNobody) return;
    const auto is_better = [](const Offer& a, const Offer& b) { return a.score > b.score; };
    offers_.insert(std::upper_bound(offers_.begin(), offers_.end(), offer, is_better), offer);
    if (offers_.size() > most_offers()) offers_.pop_back();
  }

  std::vector<Member> next_beam(const std::vector<Member>& beam) const {
    std::vector<Member> next;
    for (const Offer& offer : offers_) {
      if (next.size() == limits_.beam) break;
      runtime_.require(data_.set_bytes() * static_cast<double>(beam.size() + next.size()));
      Member child{beam[offer.member].body, {}};
      child.rows = data_.rows_of(child.body.emplace_back(offer.range.condition()));
      child.rows &= beam[offer.member].rows;
      const Word* words = child.rows.words();
      const auto has_same_rows = [&](const Member& other) {
        return std::equal(words, words + child.rows.n_words(), other.rows.words());
      };
      if (std::none_of(next.begin(), next.end(), has_same_rows)) next.push_back(std::move(child));
    }
    return next;
  }

  const TrainingSet& data_;
  GrowLimits limits_;
  Runtime& runtime_;
  Tally root_;
  Tally tally_;
  std::vector<std::uint32_t> columns_;
  std::vector<Offer> offers_;  // Best first.
  Offer winner_;
};

}  // namespace druid::learn
