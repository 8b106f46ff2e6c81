#include "fit/rule_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace druid::fit {
namespace {

// Budgets count rows added to a table. They come from the data alone, so results do too.
constexpr double kPairBudget = 6e7;
constexpr double kShareOfPairs = 0.25;
constexpr double kThoroughPairBudget = 1.5e9;
constexpr double kSeedBudget = 1e8;
constexpr double kRowsPerScannedCell = 30;
constexpr std::size_t kMostPairs = 200000;
constexpr std::size_t kMostSeeds = 6;

// A pair that is this far from paying its price is not worth refining.
constexpr double kHopeless = -6;

// The share of the error rate that bodies of each length get. The shares add up to 1.
double layer_weight(std::size_t length) {
  constexpr std::array<double, 3> kShort{0.7, 0.18, 0.1};
  return length < kShort.size() ? kShort[length] : std::ldexp(0.02, 2 - static_cast<int>(length));
}

bool offers_conditions(const Predictor& predictor) {
  return predictor.fine().size > 1 || predictor.fine().missing_price != kNotOffered;
}

void drop_absent(std::vector<Rule>& rules) {
  const auto is_absent = [](const Rule& rule) { return !rule.exists(); };
  rules.erase(std::remove_if(rules.begin(), rules.end(), is_absent), rules.end());
}

bool has_less_merit(const Rule& a, const Rule& b) { return a.merit() < b.merit(); }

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
  has_tallies_ = false;
  total_ = {};
  for (const Slope slope : slopes) total_ += slope;
}

Tally RuleSearch::tally(std::uint32_t column, const RowSet& rows) const {
  return std::move(tally_columns(data_, slopes_, rows, {column}).front());
}

// Most of the rows are tallied as all of them less the rest.
std::vector<Tally> RuleSearch::tally_many(const std::vector<std::uint32_t>& columns,
                                          const RowSet& rows) const {
  if (!has_tallies_ || 2 * rows.count() <= data_.size())
    return tally_columns(data_, slopes_, rows, columns);
  std::vector<Tally> found = tally_columns(data_, slopes_, RowSet(data_.all()) -= rows, columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Tally& all = tallies_[columns[i]];
    std::transform(all.begin(), all.end(), found[i].begin(), found[i].begin(), std::minus<>());
  }
  return found;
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
Rule RuleSearch::best_head(Rule rule, const Tally& bins) const {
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
  // Taking the hits from all the cases saves most where the cases are nearly all the rows.
  const bool subtracts =
      has_tallies_ && data_.size() - misses.count() < misses.count() - hits.count();
  const std::vector<Tally> hit_tallies = tally_many(columns, hits);
  const std::vector<Tally> miss_tallies =
      has_cases ? tally_many(columns, subtracts ? misses : misses -= hits) : hit_tallies;

  Rule longer;
  double bar = -kNotOffered;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const std::uint32_t column = columns[c];
    const Axis& axis = data_[column].fine();
    const Tally& hit_bins = hit_tallies[c];
    BestChoice best(bar);
    if (has_cases) {
      std::vector<HeadSums> bins(hit_bins.size());
      for (std::size_t i = 0; i < bins.size(); ++i)
        bins[i] = {miss_tallies[c][i] - (subtracts ? hit_bins[i] : Sums()), hit_bins[i]};
      best.scan(axis, bins.data(), true, [this](const HeadSums& sums, const HeadSums&, double bar) {
        return gain_(sums.hits, sums.misses, bar);
      });
    } else {
      scan_heads(best, axis, hit_bins.data(), true);
    }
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
    const Rule moved =
        moves_head
            ? best_head(rule, tally_many({column}, data_.rows_of(rule.body_conditions())).front())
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
  const std::size_t batch = rules.size() > 64 ? 32 : 4;
  const double cost = as_double(rules.size()) * (as_double(data_.size()) + 2000);
  runtime_.for_each(
      divide_up(rules.size(), batch), cost, [&](std::size_t task, unsigned /*worker*/) {
        std::vector<std::uint32_t> columns(std::min(batch, rules.size() - task * batch));
        std::iota(columns.begin(), columns.end(), task * batch);
        std::vector<Tally> found = tally_columns(data_, slopes_, data_.all(), columns);
        for (const std::uint32_t column : columns) {
          tallies_[column] = std::move(found[column - task * batch]);
          Rule rule;
          rule.head.condition.column = column;
          if (may_be_head(column)) rules[column] = best_head(rule, tallies_[column]);
        }
      });
  has_tallies_ = true;
  return rules;
}

// If the pairs are too many, those of the columns that do best alone are kept.
void RuleSearch::list_pairs(const std::vector<Rule>& alone) {
  std::vector<std::uint32_t> order(alone.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return alone[a].merit() > alone[b].merit();
  });
  // On few rows, no interaction among very many could pay its price.
  constexpr double kBudgetPerRow = 1e6;
  const double budget =
      plan_.effort * std::min(kThoroughPairBudget, kBudgetPerRow * data_.n_counted());
  double cost = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i + 1; j < order.size(); ++j) {
      const auto [a, b] = std::minmax(order[i], order[j]);
      if (!(may_be_body(a) && may_be_head(b)) && !(may_be_body(b) && may_be_head(a))) continue;
      cost += as_double(data_.size()) +
              kRowsPerScannedCell * as_double(data_[a].coarse().size * data_[b].coarse().size);
      constexpr std::size_t kFewPairs = 100;
      if (pairs_.size() >= kFewPairs && (cost > budget || pairs_.size() == kMostPairs)) {
        crosses_all_pairs_ = false;
        return;
      }
      pairs_.push_back({a, b, kNotOffered});
    }
  }
}

// The best rule with each of the two columns in the body, the better first.
std::array<Rule, 2> RuleSearch::cross(const Pair& pair) const {
  const auto [a, b, merit] = pair;
  const Tally table = tally_pair(data_, slopes_, a, b);
  std::array<Rule, 2> rules;
  if (may_be_body(a) && may_be_head(b)) rules[0] = best_of_pair(a, b, table.data());
  if (may_be_body(b) && may_be_head(a)) {
    const std::size_t width = data_[b].coarse().size + 1;
    const std::size_t height = table.size() / width;
    Tally turned(table.size());
    for (std::size_t i = 0; i < height; ++i) {
      for (std::size_t j = 0; j < width; ++j) turned[j * height + i] = table[i * width + j];
    }
    rules[1] = best_of_pair(b, a, turned.data());
  }
  if (rules[1].merit() > rules[0].merit()) std::swap(rules[0], rules[1]);
  // In a conjunction the two orders are one rule.
  if (plan_.reference == Reference::kOtherRows) rules[1] = Rule();
  return rules;
}

std::vector<Rule> RuleSearch::cross_pairs(bool thorough) {
  std::stable_sort(pairs_.begin(), pairs_.end(),
                   [](const Pair& a, const Pair& b) { return a.merit > b.merit; });
  constexpr double kTypicalScan = 2000;
  const double cost = as_double(data_.size()) + kTypicalScan;
  const double budget = std::clamp(kShareOfPairs * cost * as_double(pairs_.size()),
                                   plan_.least_pair_budget, kPairBudget);
  const std::size_t n_pairs = thorough ? pairs_.size() : affordable(budget, cost, 4, pairs_.size());
  has_skipped_pairs_ = n_pairs < pairs_.size();

  std::vector<Rule> rules(2 * n_pairs);
  const std::size_t batch = cost > 1e5 ? 1 : 4;
  runtime_.for_each(divide_up(n_pairs, batch), as_double(n_pairs) * cost,
                    [&](std::size_t task, unsigned /*worker*/) {
                      for (std::size_t p = task * batch; p < std::min((task + 1) * batch, n_pairs);
                           ++p) {
                        std::array<Rule, 2> found = cross(pairs_[p]);
                        pairs_[p].merit = found[0].merit();
                        std::move(found.begin(), found.end(), &rules[2 * p]);
                      }
                    });
  // Of pairs that tie, as the hopeless do, those that have waited longest go first next time.
  std::rotate(pairs_.begin(), pairs_.begin() + static_cast<std::ptrdiff_t>(n_pairs), pairs_.end());
  drop_absent(rules);
  return rules;
}

std::vector<Rule> RuleSearch::find(bool thorough) {
  std::vector<Rule> found = find_alone();
  if (pairs_.empty() && plan_.longest_body > 0) list_pairs(found);
  drop_absent(found);
  sort_by_merit(found);

  const double seed_cost = as_double(tallies_.size()) * (as_double(data_.size()) + 2000);
  const std::size_t n_seeds = affordable(kSeedBudget, seed_cost, 2, kMostSeeds);
  std::vector<Rule> layer = found;
  for (std::size_t length = 1; length <= plan_.longest_body; ++length) {
    keep_best(layer, length == 1 ? divide_up(n_seeds, 3) : n_seeds);
    // A further condition seldom multiplies a gain by more than this.
    constexpr double kMostGrowth = 4;
    const double leader =
        found.empty() ? 0 : std::max_element(found.begin(), found.end(), has_less_merit)->merit();
    while (!layer.empty() && layer.back().merit_with(kMostGrowth * layer.back().gain) < leader)
      layer.pop_back();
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
