#include "fit/figures.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/exact_tests.h"
#include "fit/gap_test.h"

namespace druid::fit {
namespace {

template <typename Value>
std::vector<Share> shares_of(const Dataset& data, const RowSet& cases, Value value) {
  std::vector<Share> shares(data.n_groups(), {0, 0, 0, 0, 0});
  cases.for_each([&](Row row) {
    Share& share = shares[data.groups()[row]];
    share.cases += data.count(row);
    share.hits += data.count(row) * value(row);
    share.mass += data.mass(row);
    share.value += data.mass(row) * value(row);
  });
  for (Share& share : shares) share.value = share.mass > 0 ? share.value / share.mass : NAN;
  std::vector<UnitSums> residuals(data.n_groups(), UnitSums(data));
  cases.for_each([&](Row row) {
    const Code group = data.groups()[row];
    residuals[group].add(row, data.weight(row) * (value(row) - shares[group].value));
  });
  const double n_units = data.n_clusters() > 0 ? as_double(data.n_clusters()) : data.n_counted();
  for (std::size_t k = 0; k < shares.size(); ++k) {
    shares[k].error =
        std::sqrt(residuals[k].sum_of_squares() * n_units / (n_units - 1)) / shares[k].mass;
  }
  return shares;
}

double rows_within(const Predictor& predictor, const Condition& condition) {
  double rows = 0;
  for (Level code = 0; code <= predictor.n_codes(); ++code) {
    rows += holds_at(condition, code) ? predictor.rows_of(static_cast<Code>(code)) : 0;
  }
  return rows;
}

// Numbers are parted at the head's cuts, and otherwise into about eight bins. A label that few rows
// have is not named: a result must not give rows away.
std::vector<Condition> bins_of(const Dataset& data, const Condition& head) {
  constexpr double kBins = 8;
  constexpr double kFewRows = 5;
  const Predictor& predictor = data[head.column];
  const Level n = predictor.n_codes();
  const double known = rows_within(predictor, {head.column, {0, n}});
  std::vector<Condition> bins;
  bool has_others = false;
  for (Level code = 0; code < n; ++code) {
    const double rows = predictor.rows_of(static_cast<Code>(code));
    if (!predictor.role().ordered) {
      const bool is_common = code < kBins + 2 && (rows >= kFewRows || n == 2);
      const bool is_named = code < predictor.fine().n_named &&
                            (is_common || (holds_at(head, code) && is_offered(head, predictor) &&
                                           !asks_if_missing(head, predictor)));
      if (is_named) bins.push_back({head.column, {code, code + 1}});
      has_others = has_others || !is_named;
      continue;
    }
    const std::vector<Code>& coarse = predictor.coarse().first_codes;
    const bool starts = bins.empty() || holds_at(head, code) != holds_at(head, code - 1) ||
                        (std::binary_search(coarse.begin(), coarse.end(), code) &&
                         rows_within(predictor, bins.back()) >=
                             std::max(n <= kBins ? 0 : known / (2 * kBins), kFewRows));
    if (starts) bins.push_back({head.column, {code, code}});
    bins.back().bounds.back() = code + 1;
  }
  if (predictor.rows_of(predictor.n_codes()) > 0) bins.push_back({head.column, {n, n + 1}});
  if (has_others) bins.push_back({head.column, {}});
  return bins;
}

std::vector<std::vector<double>> bin_masses(const Dataset& data, const std::vector<Condition>& bins,
                                            const RowSet& rows) {
  const std::vector<std::vector<double>> masses =
      group_masses(data, data[bins.front().column], rows);
  std::vector<std::vector<double>> binned(bins.size(), std::vector<double>(data.n_groups()));
  for (Level code = 0; code < masses.size(); ++code) {
    const auto holds = [&](const Condition& bin) { return holds_at(bin, code); };
    std::vector<double>& own =
        binned[std::find_if(bins.begin(), bins.end() - 1, holds) - bins.begin()];
    std::transform(own.begin(), own.end(), masses[code].begin(), own.begin(), std::plus<>());
  }
  return binned;
}

double area_under_curve(const Glm& glm) {
  std::vector<std::pair<float, std::size_t>> order;
  order.reserve(glm.responses.size());
  for (std::size_t c = 0; c < glm.responses.size(); ++c) {
    order.emplace_back(static_cast<float>(std::log(glm.mean(c) / (1 - glm.mean(c)))), c);
  }
  std::sort(order.begin(), order.end());
  double area = 0;
  double hits = 0;
  double misses = 0;
  for (std::size_t i = 0; i < order.size();) {
    Response tied;
    for (const float score = order[i].first; i < order.size() && order[i].first == score; ++i) {
      tied.mass += glm.responses[order[i].second].mass;
      tied.total += glm.responses[order[i].second].total;
    }
    area += tied.total * (misses + (tied.mass - tied.total) / 2);
    hits += tied.total;
    misses += tied.mass - tied.total;
  }
  return area / (hits * misses);
}

// Of the numbers as they came, since the codes have lost them.
void add_moments(const std::vector<Observations>& parts, std::size_t column, double centre,
                 ColumnFigures& figures) {
  struct Moments {
    double mass = 0;
    double squared_weights = 0;
    double sum = 0;
    double squares = 0;
  };
  std::vector<Moments> moments(figures.means.size());
  for (const Observations& part : parts) {
    const Cells cells = part.table.columns[column].cells;
    for (std::size_t row = 0; row < part.table.n_rows; ++row) {
      const double x = cells.number(row) - centre;
      if (!std::isfinite(x)) continue;
      const double weight = part.weights == nullptr ? 1 : part.weights[row];
      const double mass = weight * as_double(part.frequency(row));
      Moments& own = moments[part.population(row)];
      own = {own.mass + mass, own.squared_weights + mass * weight, own.sum + mass * x,
             own.squares + mass * x * x};
    }
  }
  for (std::size_t k = 0; k < moments.size(); ++k) {
    const auto [mass, squared_weights, sum, squares] = moments[k];
    figures.means[k] = centre + sum / mass;
    figures.deviations[k] =
        std::sqrt(std::max(squares - sum * sum / mass, 0.0) / (mass - squared_weights / mass));
  }
}

ColumnFigures describe_column(const Dataset& data, const std::vector<Observations>& parts,
                              std::uint32_t column) {
  const Predictor& predictor = data[column];
  const std::vector<std::vector<double>> masses = group_masses(data, predictor, data.all());
  const std::size_t n_groups = data.n_groups();
  ColumnFigures figures{
      {}, std::vector<double>(n_groups, NAN), std::vector<double>(n_groups, NAN), masses.back()};
  std::vector<double> known(n_groups);
  for (std::size_t k = 0; k < n_groups; ++k) {
    for (Level code = 0; code < predictor.n_codes(); ++code) known[k] += masses[code][k];
    figures.missing[k] /= data.group_mass(k);
  }
  const Level n = predictor.n_codes();
  if (!predictor.centres().empty() && n > 2) {
    const double centre = predictor.centres()[n / 2];
    add_moments(parts, column, std::isfinite(centre) ? centre : 0, figures);
    return figures;
  }
  double widest = -1;
  for (Level code = 0; code < (predictor.role().ordered ? n : predictor.fine().n_named); ++code) {
    std::vector<double> shares(n_groups);
    double low = 1;
    double high = 0;
    for (std::size_t k = 0; k < n_groups; ++k) {
      shares[k] = masses[code][k] / known[k];
      low = std::fmin(low, shares[k]);
      high = std::fmax(high, shares[k]);
    }
    const double rows = predictor.rows_of(static_cast<Code>(code));
    const bool is_better =
        n == 2 ? code == 0 || rows <= predictor.rows_of(0) : high - low > widest + 1e-12;
    if (!is_better || (n > 2 && rows < 2)) continue;
    widest = high - low;
    figures.shown = {column, {code, code + 1}};
    figures.means = std::move(shares);
  }
  return figures;
}

Condition telling_side(const Dataset& data, const Rule& rule) {
  const Condition& head = rule.head.condition;
  const Predictor& predictor = data[head.column];
  const Level n = predictor.n_codes();
  const Condition other = other_side(head, predictor);
  if (other.bounds.empty()) return head;
  if (n == 2 && !asks_if_missing(head, predictor)) {
    const Level rarer = predictor.rows_of(1) <= predictor.rows_of(0) ? 1 : 0;
    return {head.column, {rarer, rarer + 1}};
  }
  const RuleRows rows(data, rule);
  const std::vector<Share> shares = shares_of(
      data, rows.cases, [&](Row row) { return static_cast<double>(rows.hits.contains(row)); });
  double hits = 0;
  double cases = 0;
  double least = 1;
  for (const Share& share : shares) {
    if (share.mass == 0) continue;
    hits += share.value * share.mass;
    cases += share.mass;
    least = std::min(least, share.value);
  }
  if (asks_if_missing(head, predictor)) return least > 0.5 ? other : head;
  // Where each side fills one population, neither is rarer, and the later codes are taken.
  const double excess = hits / cases - 0.5;
  return excess > 1e-9 || (excess > -1e-9 && holds_at(head, 0)) ? other : head;
}

}  // namespace

Figures figures_of(const Dataset& data, const std::vector<Condition>& body, const Condition& head) {
  const RowSet rows = data.rows_of(body);
  const RowSet rest = RowSet(data.all()) -= rows;
  const auto indicator = [](const RowSet& set) {
    return [&](Row row) { return static_cast<double>(set.contains(row)); };
  };
  Figures figures;
  figures.body = body;
  figures.head = head;
  figures.support = shares_of(data, data.all(), indicator(rows));
  if (head.bounds.empty()) {
    const auto outcome = [&](Row row) { return data.outcomes()[row]; };
    figures.inside = shares_of(data, rows, outcome);
    figures.outside = shares_of(data, rest, outcome);
  } else {
    const RuleRows everywhere(data, {{}, {head}});
    figures.inside = shares_of(data, RowSet(rows) &= everywhere.cases, indicator(everywhere.hits));
    figures.outside = shares_of(data, RowSet(rest) &= everywhere.cases, indicator(everywhere.hits));
  }
  if (data.n_groups() == 2 && (!head.bounds.empty() || data[head.column].n_codes() == 2)) {
    const auto sample = [&](std::size_t group) {
      const Share& own = figures.inside[group];
      return Sample{static_cast<std::uint64_t>(own.hits), static_cast<std::uint64_t>(own.cases)};
    };
    figures.log_p_fisher = FisherTest(sample(0), sample(1)).log_p();
  }
  figures.bins = bins_of(data, head);
  figures.inside_masses = bin_masses(data, figures.bins, rows);
  figures.outside_masses = bin_masses(data, figures.bins, rest);
  return figures;
}

std::vector<Figures> figures_of(const Dataset& data, std::vector<Difference>& findings,
                                Runtime& runtime) {
  std::vector<Figures> figures(findings.size());
  runtime.for_each(figures.size(), 20 * as_double(figures.size() * data.size()),
                   [&](std::size_t f, unsigned /*worker*/) {
                     Rule& rule = findings[f].rule;
                     rule.head.condition = telling_side(data, rule);
                     figures[f] = figures_of(data, rule.body_conditions(), rule.head.condition);
                   });
  return figures;
}

std::vector<Figures> figures_of(const Dataset& data, const std::vector<Segment>& findings,
                                Runtime& runtime) {
  const Condition outcome{static_cast<std::uint32_t>(data.predictors().size() - 1), {}};
  std::vector<Figures> figures(findings.size());
  runtime.for_each(figures.size(), 20 * as_double(figures.size() * data.size()),
                   [&](std::size_t f, unsigned /*worker*/) {
                     figures[f] = figures_of(data, findings[f].body, outcome);
                   });
  return figures;
}

JointFit fit_jointly(const Dataset& data, const std::vector<Difference>& findings,
                     Runtime& runtime) {
  Model model(data, Target::groups(data), runtime);
  const bool is_binary = data.n_groups() == 2;
  const double ridge = is_binary ? 1e-6 : 1e-2;
  std::vector<std::size_t> terms;
  for (const Difference& finding : findings) {
    if (!finding.separates) {
      RuleRows rows(data, finding.rule);
      if (rows.cases.count() < data.size())
        model.add(Term::indicator(std::move(rows.cases), ridge));
      model.add(Term::indicator(std::move(rows.hits), ridge));
    }
    terms.push_back(model.n_terms() - 1);
  }
  model.fit_all(is_binary ? 1e-9 : 1e-4);
  JointFit joint{{}, 0};
  for (std::size_t f = 0; f < findings.size(); ++f) {
    std::vector<double>& log_odds =
        joint.log_odds.emplace_back(data.n_groups(), findings[f].separates ? NAN : 0);
    for (std::size_t k = 0; k < model.target().n_outputs() && !findings[f].separates; ++k) {
      log_odds[k] = model.weights(terms[f], k).front();
    }
  }
  for (std::size_t k = 0; k < model.target().n_outputs(); ++k) {
    joint.area_under_curve +=
        area_under_curve(model.glm(k)) / as_double(model.target().n_outputs());
  }
  return joint;
}

std::vector<ColumnFigures> describe_columns(const Dataset& data,
                                            const std::vector<Observations>& parts,
                                            Runtime& runtime) {
  std::vector<ColumnFigures> columns(data.predictors().size());
  runtime.for_each(columns.size(), 5 * as_double(columns.size()) * (as_double(data.size()) + 500),
                   [&](std::size_t c, unsigned /*worker*/) {
                     columns[c] = describe_column(data, parts, static_cast<std::uint32_t>(c));
                   });
  return columns;
}

}  // namespace druid::fit
