#include "bind_search.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <utility>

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

Rcpp::IntegerVector wrap_places(const std::vector<std::uint32_t>& places) {
  return wrap_each<INTSXP>(places, [](std::uint32_t place) { return place + 1; });
}

// The list is made at once, since Rcpp adds a name to one by throwing an exception.
template <typename... More>
Rcpp::List wrap_counts_with(const std::vector<RuleEvidence>& evidence, const More&... more) {
  const auto column = [&](auto get) { return wrap_each<REALSXP>(evidence, get); };
  return Rcpp::List::create(_["rows1"] = column([](auto& rule) { return rule.support[0]; }),
                            _["rows2"] = column([](auto& rule) { return rule.support[1]; }),
                            _["cases1"] = column([](auto& rule) { return rule.counts.cases[0]; }),
                            _["hits1"] = column([](auto& rule) { return rule.counts.hits[0]; }),
                            _["cases2"] = column([](auto& rule) { return rule.counts.cases[1]; }),
                            _["hits2"] = column([](auto& rule) { return rule.counts.hits[1]; }),
                            more...);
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

Rcpp::List wrap_counts(const std::vector<RuleEvidence>& evidence) {
  return wrap_counts_with(evidence);
}

Rcpp::List wrap_evidence(const std::vector<RuleEvidence>& evidence) {
  const auto column = [&](double RuleEvidence::*field) {
    return wrap_each<REALSXP>(evidence, [&](const RuleEvidence& rule) {
      return std::isnan(rule.*field) ? NA_REAL : rule.*field;
    });
  };
  return wrap_counts_with(evidence, _["power"] = column(&RuleEvidence::power),
                          _["log_p"] = column(&RuleEvidence::log_p),
                          _["p_body"] = column(&RuleEvidence::p_body));
}

Rcpp::List wrap_rules(const WrittenRules& rules) {
  return Rcpp::List::create(_["conjunctions"] = wrap_conjunctions(rules.conjunctions),
                            _["body"] = wrap_places(rules.body),
                            _["head"] = wrap_places(rules.head));
}

}  // namespace druid

// `write(conjunctions, correction)` gives their text, once the correction of an overall rule is
// known. The rules come ranked at the level `alpha`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_search(const Rcpp::List& search, const Rcpp::Function& write, double alpha,
                const Rcpp::List& engine) {
  druid::BoundSearch bound(search, engine);
  Rcpp::CharacterVector text;
  const auto write_text = [&](const druid::Conjunctions& conjunctions, double correction) {
    text = write(druid::wrap_conjunctions(conjunctions), correction);
    std::vector<std::string_view> views;
    views.reserve(text.size());
    for (SEXP own : text) views.emplace_back(CHAR(own), LENGTH(own));
    return views;
  };
  const druid::SearchResult found = druid::search_rules(bound.search(), write_text, alpha);
  using Rcpp::_;
  return Rcpp::List::create(_["evidence"] = druid::wrap_evidence(found.evidence),
                            _["body"] = druid::wrap_places(found.rules.body),
                            _["head"] = druid::wrap_places(found.rules.head),
                            _["max_length"] = druid::wrap_depth(found.depth),
                            _["complete"] = found.is_complete, _["n_bodies"] = found.n_bodies,
                            _["n_tests"] = found.n_tests,
                            _["n_discriminating"] = found.n_discriminating,
                            _["corrections"] = found.corrections.by_length,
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

// A number for each row of text and numeric `columns`, which changes if any of its cells does. It
// is saved with users' tables, so it is the same on every platform and must never change.
// [[Rcpp::export(rng = false)]]
SEXP cpp_seal_rows(const Rcpp::List& columns, int n_rows) {
  const auto mix = [](std::uint64_t hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32U);
  };
  std::vector<std::uint64_t> hashes(n_rows);
  for (SEXP column : columns) {
    if (TYPEOF(column) == STRSXP) {
      // Equal strings share an address, and most are repeats.
      std::vector<std::pair<SEXP, std::uint64_t>> recent(1021);
      const SEXP* cells = STRING_PTR_RO(column);
      for (int row = 0; row < n_rows; ++row) {
        auto& [text, hash] = recent[std::hash<SEXP>{}(cells[row]) % recent.size()];
        if (std::exchange(text, cells[row]) != cells[row]) {
          hash = 0;
          for (const char* byte = Rf_translateCharUTF8(text); *byte != 0; ++byte) {
            hash = (hash + static_cast<unsigned char>(*byte)) * 0x100000001b3U;
          }
        }
        hashes[row] = mix(hashes[row], hash);
      }
      continue;
    }
    const Rcpp::NumericVector cells(column);
    for (int row = 0; row < n_rows; ++row) {
      const double value = std::isnan(cells[row]) ? -1 : cells[row];
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      hashes[row] = mix(hashes[row], bits);
    }
  }
  return druid::wrap_each<REALSXP>(hashes, [](std::uint64_t hash) { return hash >> 11U; });
}
