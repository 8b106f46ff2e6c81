#include "bind_search.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "mine/differences.h"
#include "mine/fed_counts.h"
#include "mine/table_counts.h"

namespace druid {
namespace {

using Rcpp::_;

// `feed(bodies)` returns the sum of cpp_count_bodies() over all partitions.
FedCounts::Feed as_feed(const Rcpp::Function& feed) {
  return [feed](const BodyList& bodies) {
    const Rcpp::NumericVector sums = feed(Rcpp::IntegerMatrix(
        static_cast<int>(bodies.length), static_cast<int>(bodies.size()), bodies.items.begin()));
    std::vector<Counts> counts;
    for (R_xlen_t i = 0; i + 1 < sums.size(); i += 2)
      counts.push_back(as_counts(sums[i], sums[i + 1]));
    return counts;
  };
}

}  // namespace

Settings as_settings(const Rcpp::List& plan) {
  const Rcpp::NumericVector sizes = plan["sizes"];
  const Rcpp::NumericVector min_support = plan["min_support"];
  const auto min_rows = [&](int p) {
    return std::max<std::uint64_t>(
        Fraction::as_typed(min_support[p]).least_of(static_cast<std::uint64_t>(sizes[p])), 1);
  };
  Settings settings;
  settings.thresholds = {Counts::of(min_rows(0), min_rows(1)),
                         Fraction::as_typed(plan["min_confidence"]),
                         Fraction::as_typed(plan["min_power"])};
  if (SEXP max_length = plan["max_length"]; max_length != R_NilValue) {
    const double length = Rf_asReal(max_length);
    settings.max_length =
        length < std::numeric_limits<int>::max() ? static_cast<std::size_t>(length) : kAnyLength;
  }
  settings.outstanding_only = Rcpp::as<std::string>(plan["keep"]) == "outstanding";
  settings.prefer_test = Rcpp::as<std::string>(plan["prefer_test"]) == "fisher"
                             ? PreferTest::kFisher
                             : PreferTest::kBinomial;
  settings.prefer_alpha = plan["prefer_alpha"];
  return settings;
}

std::vector<ColumnProfile> as_profiles(const Rcpp::List& plan) {
  const Rcpp::List level_rows = plan["level_rows"];
  const Rcpp::NumericVector n_values = plan["n_values"];
  const Rcpp::LogicalVector in_bodies = plan["in_bodies"];
  const Rcpp::LogicalVector in_heads = plan["in_heads"];
  std::vector<ColumnProfile> columns;
  for (R_xlen_t c = 0; c < level_rows.size(); ++c) {
    const Rcpp::NumericMatrix rows = level_rows[c];
    columns.push_back({{}, n_values[c], in_bodies[c] != 0, in_heads[c] != 0});
    for (int level = 0; level < rows.nrow(); ++level) {
      columns.back().level_rows.push_back(as_counts(rows(level, 0), rows(level, 1)));
    }
  }
  return columns;
}

BoundSearch::BoundSearch(const Rcpp::List& search, const Rcpp::List& engine)
    : runtime(as_runtime(engine)),
      settings(as_settings(search["plan"])),
      vocabulary(as_vocabulary(search["plan"])) {
  if (search.containsElementNamed("feed")) {
    source = std::make_unique<FedCounts>(
        as_feed(search["feed"]), Rcpp::as<double>(search["distinct_rows"]), vocabulary, runtime);
  } else {
    parts = as_parts(search["parts"]);
    source = std::make_unique<TableCounts>(parts, vocabulary, runtime);
  }
}

Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence) {
  const auto column = [&](auto get) {
    return wrap_each<REALSXP>(evidence, [&](const RuleEvidence& rule) {
      const auto value = static_cast<double>(get(rule));
      return std::isnan(value) ? NA_REAL : value;
    });
  };
  return Rcpp::List::create(_["power"] = column([](auto& rule) { return rule.power; }),
                            _["rows1"] = column([](auto& rule) { return rule.support[0]; }),
                            _["rows2"] = column([](auto& rule) { return rule.support[1]; }),
                            _["cases1"] = column([](auto& rule) { return rule.counts.cases[0]; }),
                            _["hits1"] = column([](auto& rule) { return rule.counts.hits[0]; }),
                            _["cases2"] = column([](auto& rule) { return rule.counts.cases[1]; }),
                            _["hits2"] = column([](auto& rule) { return rule.counts.hits[1]; }),
                            _["log_p"] = column([](auto& rule) { return rule.log_p; }),
                            _["p_body"] = column([](auto& rule) { return rule.p_body; }));
}

Rcpp::List wrap_rules(const WrittenRules& rules) {
  const auto from_one = [](std::size_t place) { return place + 1; };
  return Rcpp::List::create(_["conjunctions"] = wrap_conjunctions(rules.conjunctions),
                            _["body"] = wrap_each<INTSXP>(rules.body, from_one),
                            _["head"] = wrap_each<INTSXP>(rules.head, from_one));
}

}  // namespace druid

// [[Rcpp::export(rng = false)]]
SEXP cpp_search(const Rcpp::List& search, const Rcpp::List& engine) {
  druid::BoundSearch bound(search, engine);
  const druid::SearchResult found = druid::search_rules(bound.search());
  using Rcpp::_;
  return Rcpp::List::create(
      _["evidence"] = druid::wrap_evidence(found.evidence),
      _["rules"] = druid::wrap_rules(found.rules), _["max_length"] = druid::wrap_depth(found.depth),
      _["complete"] = found.is_complete, _["n_bodies"] = found.n_bodies,
      _["n_tests"] = found.n_tests, _["n_discriminating"] = found.n_discriminating,
      _["any_confident"] = found.has_confident_rule,
      _["any_head"] = bound.vocabulary.has_known_head());
}

// A value with fewer rows than these in both populations plays no part in the search's result.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_least_rows(const Rcpp::List& plan, const Rcpp::NumericVector& n_missing,
                                   bool in_heads) {
  const druid::Thresholds thresholds = druid::as_settings(plan).thresholds;
  const druid::Counts missing = druid::as_counts(n_missing);
  const druid::Counts least =
      lesser_of_each(in_heads ? thresholds.least_hits(missing) : thresholds.min_rows,
                     least_listed(druid::as_counts(plan["sizes"]) - missing));
  return {druid::as_double(least[0]), druid::as_double(least[1])};
}

// The order of a result's rows. Text is compared only to break ties, which R's order() cannot do.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_rank_rules(const Rcpp::NumericVector& power,
                                   const Rcpp::NumericVector& log_p,
                                   const Rcpp::IntegerVector& length,
                                   const Rcpp::CharacterVector& body,
                                   const Rcpp::CharacterVector& head) {
  Rcpp::IntegerVector order(Rcpp::no_init(power.size()));
  struct Key {
    double power;
    double log_p;
    int length;
    int row;
  };
  std::vector<Key> keys;
  keys.reserve(order.size());
  for (int row = 0; row < order.size(); ++row)
    keys.push_back({power[row], log_p[row], length[row], row});
  const SEXP* bodies = STRING_PTR_RO(body);
  const SEXP* heads = STRING_PTR_RO(head);
  unsigned n_comparisons = 0;
  std::sort(keys.begin(), keys.end(), [&](const Key& a, const Key& b) {
    constexpr unsigned kComparisonsBetweenChecks = 1U << 20U;
    if (++n_comparisons % kComparisonsBetweenChecks == 0) Rcpp::checkUserInterrupt();
    if (a.power != b.power) return a.power > b.power;
    if (a.log_p != b.log_p) return a.log_p < b.log_p;
    if (a.length != b.length) return a.length < b.length;
    const SEXP* text = bodies[a.row] != bodies[b.row] ? bodies : heads;
    return std::strcmp(CHAR(text[a.row]), CHAR(text[b.row])) < 0;
  });
  std::transform(keys.begin(), keys.end(), order.begin(),
                 [](const Key& key) { return key.row + 1; });
  return order;
}
