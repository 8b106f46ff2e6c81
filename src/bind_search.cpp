#include "bind_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "mine/found_evidence.h"
#include "mine/head_scan.h"
#include "mine/table_counts.h"

namespace druid {
namespace {

template <typename Get>
Rcpp::NumericVector wrap_column(const std::vector<RuleEvidence>& evidence, Get get) {
  Rcpp::NumericVector column(Rcpp::no_init(static_cast<R_xlen_t>(evidence.size())));
  std::transform(evidence.begin(), evidence.end(), column.begin(), [&](const RuleEvidence& rule) {
    const auto value = static_cast<double>(get(rule));
    return std::isnan(value) ? NA_REAL : value;
  });
  return column;
}

// Whether min_power, and not min_confidence, is why no rule is discriminating.
bool has_confident_rule(const Vocabulary& vocabulary, const Lattice& lattice, Thresholds thresholds,
                        CountSource& source, Runtime& runtime) {
  if (vocabulary.has_constant_head()) return true;
  thresholds.min_power = {};
  const Lattice empty_body(vocabulary, thresholds.min_rows);
  for (const Lattice* bodies : {&empty_body, &lattice}) {
    RuleStore store(vocabulary, *bodies, 0, runtime);
    scan_heads(vocabulary, *bodies, thresholds, source, store, runtime);
    for (Item head = 0; head < vocabulary.size(); ++head) {
      if (store.size(head) > 0) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Counts> as_level_rows(const Rcpp::NumericMatrix& rows) {
  std::vector<Counts> counts(rows.nrow());
  for (int level = 0; level < rows.nrow(); ++level) {
    counts[level] = as_counts(rows(level, 0), rows(level, 1));
  }
  return counts;
}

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

Vocabulary as_vocabulary(const Rcpp::List& plan, const Settings& settings) {
  const Rcpp::List level_rows = plan["level_rows"];
  const Rcpp::NumericVector n_values = plan["n_values"];
  const Rcpp::LogicalVector in_bodies = plan["in_bodies"];
  const Rcpp::LogicalVector in_heads = plan["in_heads"];
  std::vector<ColumnProfile> columns;
  for (R_xlen_t c = 0; c < level_rows.size(); ++c) {
    columns.push_back(
        {as_level_rows(level_rows[c]), n_values[c], in_bodies[c] != 0, in_heads[c] != 0});
  }
  const Rcpp::NumericVector sizes = plan["sizes"];
  return {columns, as_counts(sizes[0], sizes[1]), settings};
}

Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence) {
  using Rcpp::_;
  using Row = const RuleEvidence&;
  return build_safely([&] {
    return Rcpp::List::create(
        _["power"] = wrap_column(evidence, [](Row rule) { return rule.power; }),
        _["rows1"] = wrap_column(evidence, [](Row rule) { return rule.support[0]; }),
        _["rows2"] = wrap_column(evidence, [](Row rule) { return rule.support[1]; }),
        _["cases1"] = wrap_column(evidence, [](Row rule) { return rule.counts.cases[0]; }),
        _["hits1"] = wrap_column(evidence, [](Row rule) { return rule.counts.hits[0]; }),
        _["cases2"] = wrap_column(evidence, [](Row rule) { return rule.counts.cases[1]; }),
        _["hits2"] = wrap_column(evidence, [](Row rule) { return rule.counts.hits[1]; }),
        _["log_p"] = wrap_column(evidence, [](Row rule) { return rule.log_p; }),
        _["p_body"] = wrap_column(evidence, [](Row rule) { return rule.p_body; }));
  });
}

// Each distinct body is given once, with its conditions in the order of their columns.
Rcpp::List wrap_conditions(const std::vector<FoundRule>& rules, const Vocabulary& vocabulary,
                           const Lattice& lattice) {
  std::vector<int> columns;
  std::vector<int> levels;
  std::vector<int> places(vocabulary.size());
  const auto place_of = [&](Item item) {
    if (places[item] == 0) {
      columns.push_back(static_cast<int>(vocabulary[item].column) + 1);
      levels.push_back(static_cast<int>(vocabulary[item].level) + 1);
      places[item] = static_cast<int>(columns.size());
    }
    return places[item];
  };
  std::vector<int> pieces;
  std::vector<int> lengths;
  std::vector<int> bodies;
  std::vector<int> heads;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    if (r == 0 || rules[r].rule.body != rules[r - 1].rule.body) {
      std::array<Item, kLongestBody> items{};
      Item* end = items.data() + lattice.items(rules[r].rule.body, items.data());
      std::sort(items.data(), end,
                [&](Item a, Item b) { return vocabulary[a].column < vocabulary[b].column; });
      std::transform(items.data(), end, std::back_inserter(pieces), place_of);
      lengths.push_back(static_cast<int>(end - items.data()));
    }
    bodies.push_back(static_cast<int>(lengths.size()));
    heads.push_back(place_of(rules[r].head));
  }
  using Rcpp::_;
  return build_safely([&] {
    return Rcpp::List::create(_["column"] = columns, _["level"] = levels, _["pieces"] = pieces,
                              _["lengths"] = lengths, _["body"] = bodies, _["head"] = heads);
  });
}

SEXP search_rules(const Vocabulary& vocabulary, const Settings& settings, CountSource& source,
                  Runtime& runtime) {
  Lattice lattice(vocabulary, settings.thresholds.min_rows);
  const std::size_t depth = grow_lattice(lattice, vocabulary, settings, source, runtime);
  Selection selection;
  {
    RuleStore store(vocabulary, lattice, settings.outstanding_only ? 0 : kBytesPerResult, runtime);
    scan_heads(vocabulary, lattice, settings.thresholds, source, store, runtime);
    selection = select_rules(store, vocabulary, lattice, depth, settings, runtime);
  }
  const Coverage coverage = measure_coverage(vocabulary, lattice, depth);
  const bool any_confident =
      !selection.rules.empty() ||
      has_confident_rule(vocabulary, lattice, settings.thresholds, source, runtime);
  const Rcpp::List evidence = wrap_evidence(
      weigh_found_rules(selection.rules, vocabulary, lattice, coverage.n_tests, source, runtime));
  using Rcpp::_;
  return Rcpp::List::create(
      _["evidence"] = evidence,
      _["conditions"] = wrap_conditions(selection.rules, vocabulary, lattice),
      _["max_length"] = depth == kAnyLength ? R_PosInf : static_cast<double>(depth),
      _["complete"] = lattice.is_complete(), _["n_bodies"] = coverage.n_bodies,
      _["n_tests"] = coverage.n_tests, _["n_discriminating"] = selection.n_discriminating,
      _["any_confident"] = any_confident, _["any_head"] = vocabulary.has_known_head());
}

}  // namespace druid

// [[Rcpp::export(rng = false)]]
SEXP cpp_search_tables(const Rcpp::List& tables, const Rcpp::List& plan, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Settings settings = druid::as_settings(plan);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, settings);
  const std::vector<druid::EncodedTable> encoded = druid::as_tables(tables);
  druid::TableCounts source(encoded, vocabulary, runtime);
  return druid::search_rules(vocabulary, settings, source, runtime);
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
