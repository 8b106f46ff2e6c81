#include "fit/gap_test.h"

#include <algorithm>
#include <cmath>

#include "core/exact_tests.h"

namespace druid::fit {
namespace {

// One population against the rest.
struct Contrast {
  double statistic = 0;
  double score = 0;  // With its sign.
};

// The search's own gain, scaled by what the score statistic gains once the model is allowed for.
Contrast rough_contrast(const Model& model, std::size_t output, const TermTest& test,
                        std::size_t last) {
  const double score = test.signed_score();
  const Sums hits = test.sums(last);
  const Sums misses = test.sums(0) - hits;
  const Gain gain = Gain::likelihood_ratio(model.target().mean(output));
  const double plain = gain.score_only()(hits, misses);
  return {
      plain > 1 ? std::abs(score) * gain(hits, misses) / plain : std::min(std::abs(score), 10.0),
      score};
}

// For a model with no terms. The likelihood ratio is too bold on a few dozen rows.
double fisher_log_p(const Model& model, std::size_t output, const RowSet& cases,
                    const RowSet& hits) {
  const Dataset& data = model.data();
  Sample own{0, 0};
  Sample others{0, 0};
  cases.for_each([&](Row row) {
    Sample& sample = data.groups()[row] == output ? own : others;
    const auto count = static_cast<std::uint64_t>(data.count(row));
    sample.cases += count;
    sample.hits += hits.contains(row) ? count : 0;
  });
  return FisherTest(own, others).log_p();
}

std::size_t strongest(const std::vector<Contrast>& contrasts) {
  const auto is_weaker = [](Contrast a, Contrast b) { return a.statistic < b.statistic; };
  return std::max_element(contrasts.begin(), contrasts.end(), is_weaker) - contrasts.begin();
}

GapEvidence combine(const Model& model, const std::vector<Contrast>& contrasts, std::size_t output,
                    double least_log_p) {
  const Contrast best = contrasts[output];
  const double log_p = std::max(log_chi_squared_tail(best.statistic), least_log_p);
  if (contrasts.size() == 1) return {log_p, best.statistic, 0, best.score > 0};
  double sum = 0;
  for (std::size_t k = 0; k < contrasts.size(); ++k) {
    sum += (1 - model.target().mean(k)) *
           std::min(contrasts[k].statistic, std::abs(contrasts[k].score));
  }
  const double each = log_p + std::log(as_double(contrasts.size()));
  const double either =
      std::min(each, log_chi_squared_tail(sum, contrasts.size() - 1)) + std::log(2.0);
  const double doubled = std::max(-2 * either, 0.0);
  return {std::min(either, 0.0), doubled - std::log1p(doubled), output, best.score > 0};
}

}  // namespace

RuleRows::RuleRows(const Dataset& data, const Rule& rule)
    : body(data.rows_of(rule.body_conditions())),
      cases(body),
      hits(data.rows_of(rule.head.condition)) {
  const Condition& head = rule.head.condition;
  hits &= body;
  if (!asks_if_missing(head, data[head.column])) cases &= data.known_rows(head.column);
}

GapEvidence rough_gap(const Model& model, const std::vector<Feature>& features) {
  std::vector<Contrast> contrasts;
  for (std::size_t k = 0; k < model.target().n_outputs(); ++k) {
    contrasts.push_back(
        rough_contrast(model, k, TermTest(model, k, features), features.size() - 1));
  }
  return combine(model, contrasts, strongest(contrasts), -kNotOffered);
}

GapEvidence exact_gap(const Model& model, const std::vector<Feature>& features) {
  // Past this a p-value is 0 in a double, whatever its price.
  constexpr double kBeyondDoubt = 4000;
  const bool is_robust = needs_sandwich(model);
  const bool tests_each = is_robust || model.target().n_outputs() == 1;
  std::vector<Contrast> contrasts;
  const auto refit = [&](const TermTest& test, Contrast& contrast) {
    if (is_robust || contrast.statistic < kBeyondDoubt) contrast.statistic = test.statistic();
  };
  for (std::size_t k = 0; k < model.target().n_outputs(); ++k) {
    const TermTest test(model, k, features);
    contrasts.push_back(rough_contrast(model, k, test, features.size() - 1));
    if (tests_each) refit(test, contrasts.back());
  }
  const std::size_t output = strongest(contrasts);
  if (!tests_each) refit(TermTest(model, output, features), contrasts[output]);
  const bool is_table = !is_robust && model.n_terms() == 0 && features.size() == 2 &&
                        model.data().n_counted() < std::ldexp(1, Counts::kBits);
  return combine(
      model, contrasts, output,
      is_table ? fisher_log_p(model, output, *features[0].rows, *features[1].rows) : -kNotOffered);
}

}  // namespace druid::fit
