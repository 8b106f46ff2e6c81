#include "fit/findings.h"

#include <algorithm>
#include <numeric>

#include "fit/rule_search.h"

namespace druid::fit {

std::vector<Rule> shortlist(const std::vector<Rule>& rules, std::size_t each_length) {
  std::vector<Rule> listed;
  std::vector<std::size_t> n_listed;
  for (const Rule& rule : rules) {
    n_listed.resize(std::max(n_listed.size(), rule.body.size() + 1));
    // A column is cheap to test alone, and what the model holds can hide its gain from the search.
    const std::size_t most = rule.body.empty() ? 2 * each_length : each_length;
    if (n_listed[rule.body.size()]++ < most) listed.push_back(rule);
  }
  return listed;
}

Clause where_true(const Dataset& data, std::uint32_t column) {
  const Level code = data[column].level_codes()[1];
  return {{column, {code, code + 1}}};
}

bool asks_if_missing(const Condition& condition, const Predictor& predictor) {
  const Level n = predictor.n_codes();
  return condition.bounds.front() == n || condition.bounds == std::vector<Level>{0, n};
}

bool is_offered(const Condition& condition, const Predictor& predictor) {
  if (condition.bounds.empty()) return false;
  if (predictor.role().ordered || asks_if_missing(condition, predictor)) return true;
  std::size_t size = 0;
  for (Level code = 0; code < predictor.n_codes(); ++code)
    size += holds_at(condition, code) ? 1 : 0;
  const Axis& axis = predictor.fine();
  return size < axis.set_prices.size() && condition.bounds.back() <= axis.n_named;
}

Condition other_side(const Condition& condition, const Predictor& predictor) {
  const Level end = predictor.n_codes() + (asks_if_missing(condition, predictor) ? 1 : 0);
  Condition other{condition.column,
                  bounds_where(end, [&](Level code) { return !holds_at(condition, code); })};
  if (predictor.role().ordered && other.bounds.size() > 2) other.bounds.clear();
  return other;
}

std::vector<std::vector<double>> group_masses(const Dataset& data, const Predictor& predictor,
                                              const RowSet& rows) {
  std::vector<std::vector<double>> masses(predictor.n_codes() + 1,
                                          std::vector<double>(data.n_groups()));
  rows.for_each(
      [&](Row row) { masses[predictor.codes()[row]][data.groups()[row]] += data.mass(row); });
  return masses;
}

bool separates_a_group(const Dataset& data, const Predictor& predictor, const ColumnCells& cells) {
  constexpr double kStrays = 0.01;
  const std::vector<std::vector<double>> masses = group_masses(data, predictor, data.all());
  std::vector<double> confused(data.n_groups());
  for (std::size_t cell = 0; cell <= cells.size(); ++cell) {
    std::vector<double> own(data.n_groups());
    for (const Code code :
         cell < cells.size() ? cells[cell] : std::vector<Code>{predictor.n_codes()}) {
      std::transform(own.begin(), own.end(), masses[code].begin(), own.begin(), std::plus<>());
    }
    const double all = std::accumulate(own.begin(), own.end(), 0.0);
    for (std::size_t k = 0; k < own.size(); ++k) {
      const double others = data.total_mass() - data.group_mass(k);
      confused[k] += std::min(own[k] / data.group_mass(k), (all - own[k]) / others);
    }
  }
  return *std::min_element(confused.begin(), confused.end()) <= kStrays;
}

bool are_correlated(const Dataset& data, const Predictor& a, const Predictor& b) {
  constexpr double kLeastCorrelation = 0.5;
  if (!has_line(a) || !has_line(b)) return false;
  // Ranks less their mean, scaled to a variance of 1. A missing cell has 0.
  const auto scores_of = [](const Predictor& predictor) {
    std::vector<double> scores(predictor.n_codes() + 1);
    double known = 0;
    for (Code code = 0; code < predictor.n_codes(); ++code) {
      scores[code] = known + predictor.rows_of(code) / 2;
      known += predictor.rows_of(code);
    }
    for (Code code = 0; code < predictor.n_codes(); ++code)
      scores[code] = (scores[code] / known - 0.5) * std::sqrt(12.0);
    return scores;
  };
  const std::vector<double> first = scores_of(a);
  const std::vector<double> second = scores_of(b);
  double sum = 0;
  for (Row row = 0; row < data.size(); ++row)
    sum += data.count(row) * first[a.codes()[row]] * second[b.codes()[row]];
  return std::abs(sum) > kLeastCorrelation * data.n_counted();
}

std::optional<Clause> best_description(const Dataset& data, const RowSet& rows,
                                       std::uint32_t not_on, Runtime& runtime) {
  double rate = 0;
  rows.for_each([&](Row row) { rate += data.count(row); });
  rate /= data.n_counted();
  std::vector<Slope> slopes(data.size());
  for (Row row = 0; row < data.size(); ++row) {
    slopes[row] = {static_cast<float>(data.count(row) * ((rows.contains(row) ? 1 : 0) - rate)),
                   static_cast<float>(data.count(row) * rate * (1 - rate))};
  }
  SearchPlan plan;
  plan.reference = Reference::kOtherRows;
  RuleSearch search(data, plan, runtime);
  search.aim(slopes, Gain::likelihood_ratio(rate));
  Rule everywhere;
  everywhere.head.condition = {not_on, {0, Level{data[not_on].n_codes()} + 1}};
  const Rule best = search.extend(everywhere);
  if (!best.exists()) return std::nullopt;
  Clause clause = best.body.front();
  const Predictor& predictor = data[clause.condition.column];
  if (2 * data.rows_of(clause.condition).count_common(rows) < rows.count())
    clause.condition = other_side(clause.condition, predictor);
  return is_offered(clause.condition, predictor) ? std::optional(clause) : std::nullopt;
}

bool are_alike(const RowSet& a, const RowSet& b) {
  constexpr double kMost = 0.8;
  const std::size_t both = a.count_common(b);
  return as_double(both) >= kMost * as_double(a.count() + b.count() - both);
}

}  // namespace druid::fit
