#include <optional>

#include "bind_search.h"
#include "mine/given_rules.h"

// The compiled text is every body, then every head, then what makes each head unknown.
std::vector<druid::GivenRule> druid::as_given_rules(const Rcpp::List& compiled,
                                                    druid::ConditionSet& conditions) {
  const auto conjunctions = druid::as_conjunctions(compiled, conditions);
  const std::size_t n_rules = conjunctions.size() / 3;
  std::vector<druid::GivenRule> rules;
  for (std::size_t r = 0; r < n_rules; ++r) {
    const std::vector<druid::Item>& unknown = conjunctions[2 * n_rules + r];
    rules.push_back({conjunctions[r], conjunctions[n_rules + r].at(0),
                     unknown.empty() ? druid::kNoItem : unknown[0]});
  }
  return rules;
}

// Each of `parts` holds a `table` and the `rules` as compiled for it.
// [[Rcpp::export(rng = false)]]
SEXP cpp_evaluate_rules(const Rcpp::List& parts, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  std::optional<druid::GivenCounts> counts;
  for (const Rcpp::List part : parts) {
    druid::ConditionSet conditions;
    const std::vector<druid::GivenRule> rules = druid::as_given_rules(part["rules"], conditions);
    if (!counts) counts.emplace(rules);
    counts->add({druid::as_table(part["table"])}, conditions, rules, runtime);
  }
  const std::vector<druid::RuleEvidence> evidence = counts.value().weigh(runtime);
  Rcpp::IntegerVector lengths(evidence.size());
  for (R_xlen_t r = 0; r < lengths.size(); ++r) lengths[r] = static_cast<int>(counts->length(r));
  return Rcpp::List::create(Rcpp::Named("evidence") = druid::wrap_evidence(evidence),
                            Rcpp::Named("length") = lengths);
}
