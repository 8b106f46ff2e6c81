#include "fit/rule_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace druid::fit {
namespace {

// Budgets count rows added to a table. They come from the data alone, so results do too.
constexpr double kPairBudget = 6e7;
constexpr double kThoroughPairBudget = 1.5e9;
constexpr double kSeedBudget = 1e8;
constexpr double kRowsPerScannedCell = 12;
constexpr std::size_t kMostPairs = 200000;
constexpr std::size_t kMostSeeds = 6;

// A pair that is this far from paying its price is not worth refining.
constexpr double kHopeless = -6;

// The share of the error rate that bodies of each length get. The shares add up to 1.
double layer_weight(std::size_t length) {
  constexpr std::array<double, 3> kShort{0.6, 0.22, 0.14};
  return length < kShort.size() ? kShort[length] : std::ldexp(0.04, 2 - static_cast<int>(length));
}

bool offers_conditions(const Predictor& predictor) {
  return predictor.fine().size > 1 || predictor.fine().missing_price != kNotOffered;
}

void keep_best(std::vector<Rule>& rules, std::size_t most) {
  sort_by_merit(rules);
  std::vector<Rule> kept;
  for (Rule& rule : rules) {
    const auto is_copy = [&](const Rule& other) {
      return other.head.condition.column == rule.head.condition.column &&
             is_same(other.conditions(), rule.conditions());
    };
    if (kept.size() == most || !rule.exists()) break;
    if (std::none_of(kept.begin(), kept.end(), is_copy)) kept.push_back(std::move(rule));
  }
  rules = std::move(kept);
}

}  // namespace

RuleSearch::RuleSearch(const Dataset& data, SearchPlan plan, Runtime& runtime)
    : data_(data),
      plan_(plan),
      runtime_(runtime),
      is_set_aside_(data.predictors().size()),
      tallies_(data.predictors().size()) {
  bool heads_are_bodies = true;
  for (std::uint32_t c = 0; c < tallies_.size(); ++c) {
    n_heads_ += may_be_head(c) ? 1 : 0;
    n_body_columns_ += may_be_body(c) ? 1 : 0;
    heads_are_bodies = heads_are_bodies && (may_be_body(c) || !may_be_head(c));
  }
  if (heads_are_bodies && n_body_columns_ > 0) --n_body_columns_;
  plan_.longest_body = std::min(plan.longest_body, static_cast<std::size_t>(n_body_columns_));
}

bool RuleSearch::may_be_head(std::uint32_t column) const {
  return data_[column].role().in_heads && offers_conditions(data_[column]) &&
         !is_set_aside_[column];
}

bool RuleSearch::may_be_body(std::uint32_t column) const {
  return data_[column].role().in_bodies && offers_conditions(data_[column]) &&
         !is_set_aside_[column];
}

// The price of choosing a length, the columns and the side of each split.
double RuleSearch::frame_price(std::size_t length) const {
  const bool is_conjunction = plan_.reference == Reference::kOtherRows;
  double ways = n_heads_ / layer_weight(length);
  for (std::size_t i = 0; i < length; ++i) {
    ways *= 2 * (n_body_columns_ - as_double(i)) / as_double(i + 1);
  }
  if (is_conjunction && length > 0) ways *= 2 / as_double(length + 1);
  return std::log(ways) + plan_.length_price * as_double(length);
}

double RuleSearch::price(const Rule& rule) const {
  double splits = rule.head.price;
  for (const Clause& clause : rule.body) splits += clause.price;
  // Alone against all other rows, a split's sides differ if the column has missing cells.
  if (plan_.reference == Reference::kOtherRows && rule.body.empty() &&
      data_[rule.head.condition.column].fine().missing_price != kNotOffered) {
    splits += std::log(2.0);
  }
  return frame_price(rule.body.size()) + splits;
}

double RuleSearch::least_price() const {
  double least = NAN;
  for (std::uint32_t c = 0; c < tallies_.size(); ++c) {
    if (!may_be_head(c)) continue;
    const Axis& axis = data_[c].fine();
    least = std::fmin(least, axis.missing_price);
    for (const double price : axis.ordered ? axis.cut_prices : axis.set_prices)
      least = std::fmin(least, price);
  }
  return frame_price(0) + least;
}

std::size_t RuleSearch::affordable(double budget, double cost, std::size_t least,
                                   std::size_t most) const {
  const double n = plan_.effort * budget / cost;
  return n >= as_double(most) ? most : std::min(std::max(static_cast<std::size_t>(n), least), most);
}

void RuleSearch::aim(const std::vector<Slope>& slopes, Gain gain) {
  slopes_ = slopes.data();
  gain_ = gain;
  total_ = {};
  for (const Slope slope : slopes) total_ += slope;
}

std::vector<Sums> RuleSearch::tally(std::uint32_t column, const RowSet& rows) const {
  const std::size_t size = data_[column].n_codes() + 1;
  // Neighbouring rows add to separate tallies, or each would wait for the last one's store.
  std::vector<Sums> bins(4 * size);
  const Code* codes = data_[column].codes();
  rows.for_each([&](std::size_t row) { bins[row % 4 * size + codes[row]] += slopes_[row]; });
  for (std::size_t i = size; i < bins.size(); ++i) bins[i % size] += bins[i];
  bins.resize(size);
  return bins;
}

void RuleSearch::scan_heads(BestChoice& best, const Axis& axis, const Sums* bins,
                            bool has_body) const {
  if (plan_.reference == Reference::kOtherCases) {
    best.scan(
        axis, bins, false,
        [this](Sums hits, Sums cases, double bar) { return gain_(hits, cases - hits, bar); }, true);
  } else {
    best.scan(axis, bins, has_body || axis.missing_price != kNotOffered,
              [this](Sums hits, Sums, double bar) { return gain_(hits, total_ - hits, bar); });
  }
}

// `bins` are those of the head's column, within the body.
Rule RuleSearch::best_head(Rule rule, const std::vector<Sums>& bins) const {
  const std::uint32_t column = rule.head.condition.column;
  BestChoice best;
  scan_heads(best, data_[column].fine(), bins.data(), !rule.body.empty());
  if (!best.is_found()) return {};
  rule.head = best.choice().clause(column, data_[column].fine());
  rule.gain = best.choice().gain;
  rule.price = price(rule);
  return rule;
}

// The rule with the best further condition in its body, from any of `columns`.
Rule RuleSearch::best_addition(const Rule& rule, const std::vector<std::uint32_t>& columns) const {
  const Condition& head = rule.head.condition;
  const bool has_cases = plan_.reference == Reference::kOtherCases;
  RowSet misses = data_.rows_of(rule.body_conditions());
  RowSet hits = data_.rows_of(head) &= misses;
  if (has_cases && head.bounds.front() < data_[head.column].n_codes()) {
    misses &= data_.known_rows(head.column);
  }
  misses -= hits;

  Rule longer;
  double bar = -kNotOffered;
  for (const std::uint32_t column : columns) {
    const Axis& axis = data_[column].fine();
    const std::vector<Sums> hit_bins = tally(column, hits);
    BestChoice best(bar);
    if (has_cases) {
      const std::vector<Sums> miss_bins = tally(column, misses);
      std::vector<HeadSums> bins(hit_bins.size());
      for (std::size_t i = 0; i < bins.size(); ++i) bins[i] = {miss_bins[i], hit_bins[i]};
      best.scan(axis, bins.data(), true, [this](const HeadSums& sums, const HeadSums&, double bar) {
        return gain_(sums.hits, sums.misses, bar);
      });
    } else {
      scan_heads(best, axis, hit_bins.data(), true);
    }
    runtime_.check();
    if (!best.is_found()) continue;
    bar = best.bar();
    longer = rule;
    longer.body.push_back(best.choice().clause(column, axis));
    longer.gain = best.choice().gain;
    longer.price = price(longer);
  }
  return longer;
}

Rule RuleSearch::extend(const Rule& rule) const {
  std::vector<std::uint32_t> columns;
  for (std::uint32_t c = 0; c < tallies_.size(); ++c) {
    if (may_be_body(c) && !rule.uses(c)) columns.push_back(c);
  }
  return best_addition(rule, columns);
}

Rule RuleSearch::refine(Rule rule) const {
  if (!rule.exists()) return rule;
  // Each turn moves the head or the first clause, which then goes last.
  const std::size_t n_conditions = rule.body.size() + 1;
  std::size_t n_settled = 0;
  for (std::size_t turn = 0; turn < 2 * n_conditions && n_settled < n_conditions; ++turn) {
    const bool moves_head = turn % n_conditions == 0;
    const std::uint32_t column = (moves_head ? rule.head : rule.body.front()).condition.column;
    const Rule moved = moves_head
                           ? best_head(rule, tally(column, data_.rows_of(rule.body_conditions())))
                           : best_addition(rule.without(0), {column});
    const bool is_better = moved.merit() > rule.merit() + 1e-9 * (1 + rule.gain);
    n_settled = is_better ? 1 : n_settled + 1;
    if (is_better) {
      rule = moved;
    } else if (!moves_head) {
      std::rotate(rule.body.begin(), rule.body.begin() + 1, rule.body.end());
    }
  }
  return rule;
}

// `table` has a row of the head's coarse bins for each of the body's.
Rule RuleSearch::best_of_pair(std::uint32_t body, std::uint32_t head, const Sums* table) const {
  const Axis& body_axis = data_[body].coarse();
  const Axis& head_axis = data_[head].coarse();
  const std::size_t width = head_axis.size + 1;
  const double frame = frame_price(1);
  Rule rule;
  double merit = kHopeless;
  std::array<Sums, 64> known{};
  std::array<Sums, 64> below{};
  std::array<Sums, 64> rest{};
  const auto consider = [&](const Sums* bins, Choice choice, double price) {
    const double paid = frame + price;
    BestChoice best(merit + paid);
    scan_heads(best, head_axis, bins, true);
    if (!best.is_found()) return;
    merit = best.bar() - paid;
    choice.price = price;
    rule = {{choice.clause(body, body_axis)}, best.choice().clause(head, head_axis)};
    rule.gain = best.choice().gain;
    rule.price = paid + rule.head.price;
  };
  const auto known_less = [&](const Sums* bins) {
    for (std::size_t i = 0; i < width; ++i) rest[i] = known[i] - bins[i];
    return rest.data();
  };
  const std::size_t size = body_axis.size;
  for (std::size_t i = 0; i < size * width; i += width) {
    for (std::size_t j = 0; j < width; ++j) known[j] += table[i + j];
  }
  if (body_axis.missing_price != kNotOffered) {
    consider(table + size * width, {size, size + 1, {}}, body_axis.missing_price);
    consider(known.data(), {0, size, {}}, body_axis.missing_price);
  }
  const bool lists_others =
      size > 2 && body_axis.n_named == size && size <= body_axis.set_prices.size();
  for (std::size_t bin = 0; bin < size && size > 1; ++bin) {
    const Sums* own = table + bin * width;
    if (!body_axis.ordered) {
      if (bin < body_axis.n_named) consider(own, {bin, bin + 1, {}}, body_axis.set_prices[1]);
      if (lists_others) {
        consider(known_less(own), {0, 0, ~std::bitset<256>().set(bin)}, body_axis.set_prices[1]);
      }
      continue;
    }
    if (bin > 0) {
      consider(below.data(), {0, bin, {}}, body_axis.cut_prices[bin]);
      consider(known_less(below.data()), {bin, size, {}}, body_axis.cut_prices[bin]);
    }
    if (body_axis.lone_prices[bin] != kNotOffered) {
      consider(own, {bin, bin + 1, {}}, body_axis.lone_prices[bin]);
    }
    for (std::size_t j = 0; j < width; ++j) below[j] += own[j];
  }
  return rule;
}

std::vector<Rule> RuleSearch::find_alone() {
  std::vector<Rule> rules(tallies_.size());
  const double cost = as_double(rules.size()) * (as_double(data_.size()) + 2000);
  runtime_.for_each(rules.size(), cost, [&](std::size_t c, unsigned /*worker*/) {
    const auto column = static_cast<std::uint32_t>(c);
    tallies_[c] = tally(column, data_.all());
    Rule rule;
    rule.head.condition.column = column;
    if (may_be_head(column)) rules[c] = best_head(rule, tallies_[c]);
  });
  return rules;
}

// If the pairs are too many, those of the columns that do best alone are kept.
void RuleSearch::list_pairs(const std::vector<Rule>& alone) {
  std::vector<std::uint32_t> order(alone.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return alone[a].merit() > alone[b].merit();
  });
  double cost = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i + 1; j < order.size(); ++j) {
      const auto [a, b] = std::minmax(order[i], order[j]);
      if (!(may_be_body(a) && may_be_head(b)) && !(may_be_body(b) && may_be_head(a))) continue;
      cost += as_double(data_.size()) +
              kRowsPerScannedCell * as_double(data_[a].coarse().size * data_[b].coarse().size);
      constexpr std::size_t kFewPairs = 100;
      if (pairs_.size() >= kFewPairs &&
          (cost > plan_.effort * kThoroughPairBudget || pairs_.size() == kMostPairs)) {
        crosses_all_pairs_ = false;
        return;
      }
      pairs_.push_back({a, b, kNotOffered});
    }
  }
}

std::vector<Rule> RuleSearch::cross_pairs(bool thorough) {
  std::stable_sort(pairs_.begin(), pairs_.end(),
                   [](const Pair& a, const Pair& b) { return a.merit > b.merit; });
  constexpr double kTypicalScan = 2000;
  const double cost = as_double(data_.size()) + kTypicalScan;
  const std::size_t n_pairs =
      thorough ? pairs_.size() : affordable(kPairBudget, cost, 4, pairs_.size());
  has_skipped_pairs_ = n_pairs < pairs_.size();

  constexpr std::size_t kPairsPerTask = 4;
  std::vector<Rule> rules(2 * n_pairs);
  const std::size_t batch = cost > 1e5 ? 1 : kPairsPerTask;
  runtime_.for_each(
      divide_up(n_pairs, batch), as_double(n_pairs) * cost, [&](std::size_t task, unsigned) {
        std::vector<Sums> table;
        std::vector<Sums> turned;
        for (std::size_t p = task * batch; p < std::min((task + 1) * batch, n_pairs); ++p) {
          const auto [a, b, stale] = pairs_[p];
          const std::size_t height = data_[a].coarse().size + 1;
          const std::size_t width = data_[b].coarse().size + 1;
          const std::size_t size = height * width;
          // As in tally(), small tables are spread out.
          const std::size_t spread = size <= 256 && data_.size() > 16 * size ? size : 0;
          table.assign(size + 3 * spread, {});
          const Code* firsts = data_[a].coarse_codes();
          const Code* seconds = data_[b].coarse_codes();
          const std::array<Sums*, 4> lanes{&table[0], &table[spread], &table[2 * spread],
                                           &table[3 * spread]};
          std::size_t row = 0;
          for (; row + 4 <= data_.size(); row += 4) {
#pragma GCC unroll 4
            for (std::size_t lane = 0; lane < 4; ++lane) {
              lanes[lane][firsts[row + lane] * width + seconds[row + lane]] += slopes_[row + lane];
            }
          }
          for (; row < data_.size(); ++row)
            table[firsts[row] * width + seconds[row]] += slopes_[row];
          for (std::size_t i = 0; i < spread; ++i)
            table[i] += lanes[1][i] + lanes[2][i] + lanes[3][i];

          if (may_be_body(a) && may_be_head(b)) rules[2 * p] = best_of_pair(a, b, table.data());
          if (may_be_body(b) && may_be_head(a)) {
            turned.resize(size);
            for (std::size_t i = 0; i < height; ++i) {
              for (std::size_t j = 0; j < width; ++j) turned[j * height + i] = table[i * width + j];
            }
            rules[2 * p + 1] = best_of_pair(b, a, turned.data());
          }
          if (rules[2 * p + 1].merit() > rules[2 * p].merit())
            std::swap(rules[2 * p], rules[2 * p + 1]);
          // In a conjunction the two orders are one rule.
          if (plan_.reference == Reference::kOtherRows) rules[2 * p + 1] = Rule();
          pairs_[p].merit = rules[2 * p].merit();
        }
      });
  rules.erase(std::remove_if(rules.begin(), rules.end(), [](const Rule& r) { return !r.exists(); }),
              rules.end());
  return rules;
}

std::vector<Rule> RuleSearch::find(bool thorough) {
  std::vector<Rule> found = find_alone();
  if (pairs_.empty() && plan_.longest_body > 0) list_pairs(found);
  found.erase(std::remove_if(found.begin(), found.end(), [](const Rule& r) { return !r.exists(); }),
              found.end());
  sort_by_merit(found);

  const double seed_cost = as_double(tallies_.size()) * (as_double(data_.size()) + 2000);
  const std::size_t n_seeds = affordable(kSeedBudget, seed_cost, 2, kMostSeeds);
  std::vector<Rule> layer = found;
  for (std::size_t length = 1; length <= plan_.longest_body; ++length) {
    keep_best(layer, length == 1 ? n_seeds / 3 : n_seeds);
    const std::size_t n_extended = layer.size();
    if (length == 1) {
      std::vector<Rule> crossed = cross_pairs(thorough);
      keep_best(crossed, n_seeds);
      layer.insert(layer.end(), crossed.begin(), crossed.end());
    }
    runtime_.for_each(layer.size(), seed_cost * as_double(layer.size()),
                      [&](std::size_t i, unsigned) {
                        layer[i] = refine(i < n_extended ? extend(layer[i]) : layer[i]);
                      });
    keep_best(layer, layer.size());
    found.insert(found.end(), layer.begin(), layer.end());
  }
  sort_by_merit(found);
  return found;
}

}  // namespace druid::fit
