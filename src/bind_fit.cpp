// key_differences() and rule_ensemble(). `encoded` comes from `encode_for_fit()` in R/fit-input.R.
#include <algorithm>
#include <cmath>
#include <string>

#include "bindings.h"
#include "fit/confirm.h"
#include "fit/cuts.h"
#include "fit/differences.h"
#include "fit/ensemble.h"
#include "fit/figures.h"
#include "fit/segments.h"

namespace {

namespace fit = druid::fit;
using druid::Condition;
using druid::wrap_each;
using Rcpp::_;
using Rows = std::vector<std::vector<double>>;

std::vector<fit::Observations> as_observations(const Rcpp::List& encoded) {
  const Rcpp::List parts = encoded["parts"];
  std::vector<fit::Observations> observations;
  for (druid::Part& part : druid::as_parts(parts)) {
    const Rcpp::List own =
        Rcpp::as<Rcpp::List>(parts[static_cast<int>(observations.size())])["design"];
    SEXP clusters = own["clusters"];
    observations.push_back({std::move(part), druid::as_weights(own["outcomes"]),
                            druid::as_weights(own["weights"]),
                            clusters == R_NilValue ? nullptr : druid::as_cells(clusters).integers});
  }
  return observations;
}

std::vector<fit::Role> as_roles(const Rcpp::List& encoded) {
  const Rcpp::LogicalVector ordered = encoded["ordered"];
  const Rcpp::LogicalVector in_bodies = encoded["in_bodies"];
  const Rcpp::LogicalVector in_heads = encoded["in_heads"];
  std::vector<fit::Role> roles;
  for (R_xlen_t c = 0; c < ordered.size(); ++c) {
    roles.push_back({ordered[c] != 0, in_bodies[c] != 0, in_heads[c] != 0});
  }
  return roles;
}

fit::Loss as_loss(const std::string& name) {
  if (name == "logistic") return fit::Loss::kLogistic;
  return name == "poisson" ? fit::Loss::kPoisson : fit::Loss::kSquared;
}

fit::FindingOptions as_options(const Rcpp::List& options) {
  return {Rcpp::as<std::size_t>(options["n"]), Rcpp::as<std::size_t>(options["max_length"]),
          options["alpha"]};
}

Rcpp::List wrap_rules(const fit::Dataset& data, const std::vector<std::vector<Condition>>& rules,
                      bool names_values = true) {
  druid::Conjunctions conjunctions;
  for (std::vector<Condition> rule : rules) {
    for (Condition& own : rule) own = data[own.column].in_levels(own, names_values);
    conjunctions.add(rule);
  }
  return druid::wrap_conjunctions(conjunctions);
}

// A matrix with a row for each of `rows`, which `get` turns into `width` numbers.
template <typename Items, typename Get>
Rcpp::NumericMatrix wrap_matrix(const Items& rows, std::size_t width, Get get) {
  Rcpp::NumericMatrix matrix(static_cast<int>(rows.size()), static_cast<int>(width));
  for (int r = 0; r < matrix.nrow(); ++r) {
    const std::vector<double> own = get(rows[r]);
    for (int k = 0; k < matrix.ncol(); ++k) matrix(r, k) = std::isnan(own[k]) ? NA_REAL : own[k];
  }
  return matrix;
}

Rcpp::NumericMatrix wrap_matrix(const Rows& rows, std::size_t width) {
  return wrap_matrix(rows, width, [](const std::vector<double>& row) { return row; });
}

Rcpp::NumericMatrix wrap_shares(const std::vector<fit::Share>& shares) {
  return wrap_matrix(shares, 5, [](const fit::Share& own) -> std::vector<double> {
    return {own.cases, own.hits, own.mass, own.value, own.error};
  });
}

Rcpp::List wrap_figures(const fit::Dataset& data, const fit::Figures& figures) {
  std::vector<std::vector<Condition>> rules{figures.body, {}};
  if (!figures.head.bounds.empty()) rules.back().push_back(figures.head);
  for (const Condition& bin : figures.bins) {
    rules.push_back(bin.bounds.empty() ? std::vector<Condition>() : std::vector{bin});
  }
  return Rcpp::List::create(
      _["rules"] = wrap_rules(data, rules), _["support"] = wrap_shares(figures.support),
      _["inside"] = wrap_shares(figures.inside), _["outside"] = wrap_shares(figures.outside),
      _["log_p_fisher"] = figures.log_p_fisher,
      _["bins_inside"] = wrap_matrix(figures.inside_masses, data.n_groups()),
      _["bins_outside"] = wrap_matrix(figures.outside_masses, data.n_groups()));
}

Rcpp::List wrap_figures(const fit::Dataset& data, const std::vector<fit::Figures>& figures) {
  return wrap_each<VECSXP>(
      figures, [&](const fit::Figures& own) -> SEXP { return wrap_figures(data, own); });
}

Rcpp::List wrap_columns(const fit::Dataset& data, const std::vector<fit::Observations>& parts,
                        druid::Runtime& runtime) {
  using Figures = const fit::ColumnFigures&;
  const std::vector<fit::ColumnFigures> columns = fit::describe_columns(data, parts, runtime);
  std::vector<std::vector<Condition>> shown;
  shown.reserve(columns.size());
  for (Figures own : columns)
    shown.push_back(own.shown ? std::vector{*own.shown} : std::vector<Condition>());
  const std::size_t width = data.n_groups();
  return Rcpp::List::create(
      _["shown"] = wrap_rules(data, shown),
      _["means"] = wrap_matrix(columns, width, [](Figures own) { return own.means; }),
      _["deviations"] = wrap_matrix(columns, width, [](Figures own) { return own.deviations; }),
      _["missing"] = wrap_matrix(columns, width, [](Figures own) { return own.missing; }));
}

Rcpp::List wrap_coverage(const fit::Coverage& coverage) {
  return Rcpp::List::create(
      _["has_more"] = coverage.has_more, _["crosses_all_pairs"] = coverage.crosses_all_pairs,
      _["least_price"] = coverage.least_price, _["n_searched"] = coverage.n_searched);
}

// For each term, its body as levels, and the feature at each of its column's levels.
Rcpp::List wrap_terms(const fit::Dataset& data, const std::vector<fit::ModelTerm>& terms) {
  Rcpp::List wrapped(terms.size());
  for (int t = 0; t < wrapped.size(); ++t) {
    const fit::ModelTerm& term = terms[t];
    wrapped[t] = Rcpp::List::create(_["body"] = wrap_rules(data, {term.body}),
                                    _["column"] = term.column + 1, _["features"] = term.features);
  }
  return wrapped;
}

Rcpp::List wrap_segments(const fit::Dataset& data, const std::vector<fit::Segment>& segments,
                         druid::Runtime& runtime) {
  const Rcpp::List figures = wrap_figures(data, fit::figures_of(data, segments, runtime));
  const auto estimates = [&](fit::Effect fit::Segment::*effect) {
    return wrap_matrix(segments, 3, [&](const fit::Segment& own) -> std::vector<double> {
      const fit::Estimate& estimate = (own.*effect).estimate;
      return {estimate.value, estimate.error, estimate.degrees};
    });
  };
  const auto evidence = [](const fit::Segment& own) -> std::vector<double> {
    return {own.raw.log_p, own.log_p_adjusted, own.log_p_body, own.price, own.adjusted.log_p};
  };
  return Rcpp::List::create(
      _["figures"] = figures, _["evidence"] = wrap_matrix(segments, 5, evidence),
      _["raw"] = estimates(&fit::Segment::raw), _["adjusted"] = estimates(&fit::Segment::adjusted),
      _["elsewhere"] = estimates(&fit::Segment::elsewhere));
}

Rcpp::List wrap_scores(const fit::Dataset& data, const std::vector<fit::ScoreRule>& rules) {
  std::vector<std::vector<Condition>> bodies;
  bodies.reserve(rules.size());
  for (const fit::ScoreRule& rule : rules) bodies.push_back({rule.condition});
  const auto points = [](const fit::ScoreRule& rule) {
    return std::vector<double>(rule.points.begin(), rule.points.end());
  };
  return Rcpp::List::create(_["rules"] = wrap_rules(data, bodies, false),
                            _["points"] = wrap_matrix(rules, 2, points));
}

}  // namespace

// `values` holds a column's cells in each of `parts`, whose tables have no columns.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_choose_cuts(const Rcpp::List& values, const Rcpp::List& parts,
                           const std::string& kind, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  return druid::wrap_cuts(
      fit::choose_cuts(druid::as_parts(parts, values), druid::as_scale(kind), runtime));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_differences(const Rcpp::List& encoded, const Rcpp::List& options,
                                const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<fit::Observations> parts = as_observations(encoded);
  const fit::Dataset data(parts, as_roles(encoded), runtime);
  fit::Differences found = fit::find_differences(data, as_options(options), runtime);
  const Rcpp::List figures = wrap_figures(data, fit::figures_of(data, found.findings, runtime));
  const fit::JointFit joint = fit::fit_jointly(data, found.findings, runtime);
  const auto evidence = [](const fit::Difference& own) -> std::vector<double> {
    return {own.log_p,      own.log_p_adjusted,        own.log_p_body,
            own.rule.price, own.separates ? 1.0 : 0.0, druid::as_double(own.n_terms)};
  };
  const auto standing = [](const fit::ColumnStanding& own) -> std::vector<double> {
    return {static_cast<double>(own.standing) + 1,
            own.finding ? druid::as_double(*own.finding + 1) : NAN};
  };
  return Rcpp::List::create(
      _["figures"] = figures, _["evidence"] = wrap_matrix(found.findings, 6, evidence),
      _["log_odds"] = wrap_matrix(joint.log_odds, data.n_groups()),
      _["auc"] = joint.area_under_curve, _["standings"] = wrap_matrix(found.columns, 2, standing),
      _["columns"] = wrap_columns(data, parts, runtime),
      _["coverage"] = wrap_coverage(found.coverage), _["terms"] = wrap_terms(data, found.terms));
}

// The columns are logical: each finding's body, and then its head, which is missing outside its
// cases.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_confirm_differences(const Rcpp::List& encoded, const std::vector<bool>& separates,
                                   double alpha, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const fit::Dataset data(as_observations(encoded), as_roles(encoded), runtime);
  const std::vector<fit::Difference> kept = fit::confirm(data, separates, alpha, runtime);
  const Rcpp::List figures = wrap_each<VECSXP>(kept, [&](const fit::Difference& own) -> SEXP {
    const fit::Rule& rule = own.rule;
    return wrap_figures(data, fit::figures_of(data, rule.body_conditions(), rule.head.condition));
  });
  const fit::JointFit joint = fit::fit_jointly(data, kept, runtime);
  const auto evidence = [](const fit::Difference& own) -> std::vector<double> {
    return {druid::as_double(own.rule.head.condition.column + 1) / 2, own.log_p, own.log_p_adjusted,
            own.rule.price};
  };
  return Rcpp::List::create(_["figures"] = figures, _["evidence"] = wrap_matrix(kept, 4, evidence),
                            _["log_odds"] = wrap_matrix(joint.log_odds, data.n_groups()),
                            _["auc"] = joint.area_under_curve);
}

// The outcome is also the last column.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_segments(const Rcpp::List& encoded, const std::string& loss,
                             const Rcpp::List& options, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::vector<fit::Observations> parts = as_observations(encoded);
  const fit::Dataset data(parts, as_roles(encoded), runtime);
  const fit::Segments found = fit::find_segments(data, as_loss(loss), as_options(options), runtime);
  Rcpp::List wrapped = wrap_segments(data, found.findings, runtime);
  wrapped["uses"] =
      wrap_each<INTSXP>(found.uses, [](fit::Use use) { return static_cast<int>(use) + 1; });
  wrapped["contributions"] = found.contributions;
  wrapped["scores"] = wrap_scores(data, found.score_rules);
  wrapped["columns"] = wrap_columns(data, parts, runtime);
  wrapped["coverage"] = wrap_coverage(found.coverage);
  return wrapped;
}

// The columns are the `n_given` segments, which are logical, the two scores and the outcome.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_confirm_segments(const Rcpp::List& encoded, const std::string& loss, int n_given,
                                double alpha, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const fit::Dataset data(as_observations(encoded), as_roles(encoded), runtime);
  const fit::Segments kept = fit::confirm_segments(data, as_loss(loss), n_given, alpha, runtime);
  Rcpp::List wrapped = wrap_segments(data, kept.findings, runtime);
  wrapped["given"] = wrap_each<INTSXP>(kept.findings, [](const fit::Segment& own) {
    return own.body.empty() ? 0 : own.body.front().column + 1;
  });
  wrapped["is_adjusted"] = std::all_of(kept.uses.begin(), kept.uses.end(), [](fit::Use use) {
    return use == fit::Use::kAdjusted || use == fit::Use::kUnused;
  });
  return wrapped;
}

// The classes are the parts' populations, unless they have outcomes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_ensemble(const Rcpp::List& encoded, int max_rules, int max_length,
                            const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const fit::Dataset data(as_observations(encoded), as_roles(encoded), runtime);
  const fit::Target target = data.outcomes() == nullptr
                                 ? fit::Target::groups(data)
                                 : fit::Target::outcome(data, fit::Loss::kSquared);
  const fit::Ensemble ensemble = fit::fit_ensemble(data, target, max_rules, max_length, runtime);
  std::vector<std::vector<Condition>> bodies;
  bodies.reserve(ensemble.rules.size());
  for (const fit::WeightedRule& rule : ensemble.rules) bodies.push_back(rule.body);
  return Rcpp::List::create(
      _["bodies"] = wrap_rules(data, bodies, false),
      _["output"] = wrap_each<INTSXP>(ensemble.rules, [](auto& rule) { return rule.output + 1; }),
      _["weight"] = wrap_each<REALSXP>(ensemble.rules, [](auto& rule) { return rule.weight; }),
      _["intercepts"] = ensemble.intercepts);
}
