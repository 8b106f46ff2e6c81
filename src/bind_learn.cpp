// Runs a learner. `training` comes from `learn_classifier()` in R/learner.R.
#include <algorithm>
#include <string>

#include "bindings.h"
#include "learn/learners.h"

namespace {

namespace learn = druid::learn;

// The learners' own options have been checked in R. Labels count from 0.
learn::RuleList run_learner(const std::string& name, const Rcpp::List& options,
                            learn::TrainingSet& data, druid::Runtime& runtime) {
  const auto number = [&](const char* option) { return Rcpp::as<double>(options[option]); };
  const auto whole = [&](const char* option) { return static_cast<std::uint64_t>(number(option)); };
  const double min_cases = number("min_cases");
  if (name == "one_r") return learn::one_r(data, min_cases, runtime);
  if (name == "ripper") {
    return learn::ripper(data, {min_cases, number("passes"), whole("seed")}, runtime);
  }
  if (name == "c45_rules") {
    return learn::c45_rules(
        data, {min_cases, number("confidence"), number("deviate"), whole("seed")}, runtime);
  }
  const learn::GrowLimits limits{static_cast<std::size_t>(whole("beam")), number("max_length"),
                                 whole("prune") == 1};
  if (name == "cn2") {
    const learn::Cn2Options cn2{whole("ordered") == 1,
                                static_cast<learn::Cn2Measure>(whole("measure")),
                                number("min_statistic"), min_cases, limits};
    return learn::cn2(data, cn2, runtime);
  }
  const learn::CoveringOptions covering{Rcpp::as<std::vector<learn::Label>>(options["class_order"]),
                                        whole("from_examples") == 1,
                                        {static_cast<learn::Measure>(whole("measure")), min_cases,
                                         number("min_accuracy"), number("m")},
                                        limits,
                                        number("max_rules"),
                                        whole("seed")};
  return learn::sequential_covering(data, covering, runtime);
}

// Labels count from 1.
SEXP as_r_rules(const learn::RuleList& list) {
  druid::Conjunctions bodies;
  for (const learn::Rule& rule : list.rules) bodies.add(rule.body);
  using Rcpp::_;
  return Rcpp::List::create(
      _["bodies"] = druid::wrap_conjunctions(bodies),
      _["label"] = druid::wrap_each<INTSXP>(list.rules, [](auto& rule) { return rule.label + 1; }),
      _["default"] = static_cast<int>(list.default_label) + 1);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_learn(const std::string& learner, const Rcpp::List& training, const Rcpp::List& options,
               const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const auto labels = Rcpp::as<std::vector<learn::Label>>(training["labels"]);
  const learn::Labelling classes{labels.data(), Rcpp::as<std::size_t>(training["n_labels"]),
                                 druid::as_weights(training["weights"]),
                                 Rcpp::as<bool>(training["are_frequencies"])};
  learn::TrainingSet data(druid::as_table(training["table"]),
                          Rcpp::as<std::vector<bool>>(training["ordered"]), classes, runtime);
  return as_r_rules(run_learner(learner, options, data, runtime));
}
