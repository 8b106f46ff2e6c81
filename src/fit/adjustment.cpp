#include "fit/adjustment.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "fit/findings.h"
#include "fit/rule_search.h"

namespace druid::fit {
namespace {

constexpr std::size_t kMostLevelsApart = 12;
constexpr double kLeastStepGain = 12;

Term label_term(const Predictor& predictor) {
  constexpr double kFewRows = 5;
  const Code n = predictor.n_codes();
  Code commonest = 0;
  for (Code code = 0; code < n; ++code) {
    if (predictor.rows_of(code) > predictor.rows_of(commonest)) commonest = code;
  }
  Term term;
  term.codes = predictor.codes();
  term.ridge = kAdjustmentRidge;
  term.slots.assign(n + 1, 0);
  Code n_slots = 0;
  Code rare = 0;
  for (std::size_t code = 0; code <= n; ++code) {
    const double rows = predictor.rows_of(static_cast<Code>(code));
    if (code == commonest || rows == 0) continue;
    const bool is_rare = n > kMostLevelsApart && rows < kFewRows;
    if (is_rare && rare == 0) rare = ++n_slots;
    term.slots[code] = is_rare ? rare : ++n_slots;
  }
  return term;
}

// A model with more features than this would inflate an odds ratio, and understate its error.
double most_features(const Dataset& data, const Target& target) {
  constexpr double kRowsPerFeature = 4;
  double scarcest = std::min(data.group_mass(0), data.group_mass(1));
  if (target.loss() == Loss::kLogistic) {
    scarcest = std::min(scarcest, data.total_mass() * std::min(target.mean(0), 1 - target.mean(0)));
  }
  const double least = std::min(10.0, data.total_mass() / kRowsPerFeature);
  return std::clamp(scarcest / kRowsPerFeature, least, 600.0);
}

// Reads what each model leaves unexplained, a column at a time.
class Residuals {
 public:
  Residuals(const Model& outcome, const Model& population)
      : data_(outcome.data()),
        gain_(Gain::likelihood_ratio(population.target().mean(0))),
        of_outcome_(data_, {}, outcome.runtime()),
        of_population_(data_, {}, outcome.runtime()) {
    outcome.find_robust_slopes(nullptr, outcome_slopes_);
    population.find_slopes(0, population_slopes_);
    of_outcome_.aim(outcome_slopes_, Gain::quadratic(0));
    of_population_.aim(population_slopes_, gain_);
  }

  ColumnCells population_cells(std::uint32_t column) const {
    ColumnCells cells(data_[column]);
    cells.split_while_gaining(of_population_.tally(column, data_.all()), gain_, kLeastStepGain);
    return cells;
  }
  ColumnCells cells(std::uint32_t column) const {
    ColumnCells cells = population_cells(column);
    cells.split_while_gaining(of_outcome_.tally(column, data_.all()), Gain::quadratic(0),
                              kLeastStepGain);
    return cells;
  }
  double merit(std::uint32_t column) const {
    Rule rule;
    rule.head.condition = {column, {0, 1}};
    return std::max(of_outcome_.refine(rule).merit(), of_population_.refine(rule).merit());
  }

 private:
  const Dataset& data_;
  Gain gain_;
  std::vector<Slope> outcome_slopes_;
  std::vector<Slope> population_slopes_;
  RuleSearch of_outcome_;
  RuleSearch of_population_;
};

// What a term adds to the model's score at a code.
double score_at(const Model& model, std::size_t t, std::size_t code) {
  const Term& term = model.term(t);
  if (term.slots[code] == 0) return 0;
  return model.weights(t, 0)[term.slots[code] - 1] * (term.values.empty() ? 1 : term.values[code]);
}

// The last known code scores nothing, so rare labels, and those never seen, need no rule.
void add_score_rules(std::uint32_t column, const Predictor& predictor,
                     const std::vector<std::array<double, 2>>& scores,
                     std::vector<ScoreRule>& rules) {
  const Level n = predictor.n_codes();
  const auto points_at = [&](Level code) {
    constexpr double kMostScore = 10;
    const auto in_points = [&](std::size_t k) {
      const double score = scores[code][k] - scores[n - 1][k];
      return static_cast<int>(std::lround(16 * std::clamp(score, -kMostScore, kMostScore)));
    };
    return std::array{in_points(0), in_points(1)};
  };
  const std::size_t first = rules.size();
  for (Level code = 0; code <= n; ++code) {
    const std::array<int, 2> points = points_at(code);
    if (points == std::array{0, 0} || predictor.rows_of(static_cast<Code>(code)) == 0) continue;
    if (code < n && rules.size() > first && points == points_at(code - 1)) {
      rules.back().condition.bounds.back() = code + 1;
    } else {
      rules.push_back({{column, {code, code + 1}}, points});
    }
  }
}

}  // namespace

Adjustment adjust(const Dataset& data, Loss loss, Runtime& runtime) {
  const auto n_columns = static_cast<std::uint32_t>(data.predictors().size());
  const Model empty(data, Target::outcome(data, loss), runtime);
  Adjustment found{
      empty, {data, Target::groups(data), runtime}, empty, {}, std::vector<Use>(n_columns)};
  double room = most_features(data, found.outcome.target());
  const auto add = [&](std::uint32_t column, const Term& term) {
    if (as_double(term.n_features()) > room) return false;
    room -= as_double(term.n_features());
    found.full.add(term);
    found.population.add(term);
    found.term_columns.push_back(column);
    return true;
  };

  found.full.add(Term::indicator(data.rows_of_group(0), kAdjustmentRidge));

  // If there is no room for all, those that bear most on the outcome or the population come first.
  runtime.begin_stage("Adjusting for other columns", 0);
  std::vector<std::pair<double, std::uint32_t>> ranked;
  const Residuals alone(found.outcome, found.population);
  for (std::uint32_t c = 0; c < n_columns; ++c) {
    if (!data[c].role().in_bodies || label_term(data[c]).n_features() == 0) continue;
    if (separates_a_group(data, data[c], alone.population_cells(c))) {
      found.uses[c] = Use::kSeparates;
    } else {
      ranked.emplace_back(-alone.merit(c), c);
    }
    runtime.check();
  }
  std::sort(ranked.begin(), ranked.end());
  for (const auto& [merit, c] : ranked) {
    const bool is_added =
        add(c, has_line(data[c]) ? line_term(data[c], kAdjustmentRidge) : label_term(data[c]));
    found.uses[c] = is_added ? Use::kAdjusted : Use::kNoRoom;
  }

  constexpr int kMostPasses = 2;
  for (int pass = 0;; ++pass) {
    found.full.fit_all();
    found.population.fit_all();
    if (pass == kMostPasses) break;
    const Residuals left(found.full, found.population);
    const std::size_t n_terms = found.term_columns.size();
    for (const auto& [merit, c] : ranked) {
      // Labels that had no room one by one may have it in groups.
      if (!has_line(data[c]) && found.uses[c] == Use::kAdjusted) continue;
      const ColumnCells cells = left.cells(c);
      if (cells.size() > 1) add(c, cells.term(false, false, kAdjustmentRidge));
    }
    if (found.term_columns.size() == n_terms) break;
  }
  found.outcome = found.full;
  found.outcome.remove(0);
  found.outcome.fit_all();
  return found;
}

std::vector<double> contributions(const Adjustment& adjustment, const Model& full) {
  const Dataset& data = full.data();
  std::vector<double> gaps(data.predictors().size());
  for (std::size_t t = 0; t < adjustment.term_columns.size(); ++t) {
    const std::uint32_t column = adjustment.term_columns[t];
    const std::vector<std::vector<double>> masses = group_masses(data, data[column], data.all());
    for (std::size_t code = 0; code < masses.size(); ++code) {
      const double gap =
          masses[code][0] / data.group_mass(0) - masses[code][1] / data.group_mass(1);
      gaps[column] += gap * score_at(full, t + 1, code);
    }
  }
  return gaps;
}

std::vector<ScoreRule> score_rules(const Adjustment& adjustment, const Model& full) {
  const Dataset& data = full.data();
  std::map<std::uint32_t, std::vector<std::array<double, 2>>> by_column;
  for (std::size_t t = 0; t < adjustment.term_columns.size(); ++t) {
    const std::uint32_t column = adjustment.term_columns[t];
    std::vector<std::array<double, 2>>& scores = by_column[column];
    scores.resize(data[column].n_codes() + 1);
    for (std::size_t code = 0; code < scores.size(); ++code) {
      scores[code][0] += score_at(full, t + 1, code);
      scores[code][1] += score_at(adjustment.population, t, code);
    }
  }
  std::vector<ScoreRule> rules;
  for (const auto& [column, scores] : by_column)
    add_score_rules(column, data[column], scores, rules);
  return rules;
}

}  // namespace druid::fit
