// The search on rows that stay in their partitions. See R/spark-search.R. Bodies cross as a matrix
// of items, a column each, and counts as a vector in which the two populations alternate.
#include "bind_search.h"
#include "mine/fed_counts.h"

// The column and the level of each condition that can appear in a rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_item_levels(const Rcpp::List& plan) {
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, druid::as_settings(plan));
  std::vector<int> columns;
  std::vector<int> levels;
  for (druid::Item item = 0; item < vocabulary.size(); ++item) {
    columns.push_back(static_cast<int>(vocabulary[item].column) + 1);
    levels.push_back(static_cast<int>(vocabulary[item].level) + 1);
  }
  return druid::build_safely([&] {
    return Rcpp::List::create(Rcpp::Named("column") = columns, Rcpp::Named("level") = levels);
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_count_bodies(const Rcpp::IntegerMatrix& bodies, const Rcpp::List& tables,
                      const Rcpp::List& plan, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, druid::as_settings(plan));
  const druid::BodyList list{static_cast<std::size_t>(bodies.nrow()),
                             std::vector<druid::Item>(bodies.begin(), bodies.end())};
  const std::vector<druid::Counts> counts =
      druid::count_bodies(list, druid::as_tables(tables), vocabulary, runtime);
  return druid::build_safely([&] {
    Rcpp::NumericVector out(Rcpp::no_init(static_cast<R_xlen_t>(2 * counts.size())));
    for (R_xlen_t i = 0; i < out.size(); ++i) out[i] = druid::as_double(counts[i / 2][i % 2]);
    return out;
  });
}

// `count(bodies)` returns the sum of cpp_count_bodies() over all partitions.
// [[Rcpp::export(rng = false)]]
SEXP cpp_search_counts(const Rcpp::Function& count, double distinct_rows, const Rcpp::List& plan,
                       const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Settings settings = druid::as_settings(plan);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan, settings);
  const auto feed = [&](const druid::BodyList& bodies) {
    const Rcpp::NumericVector sums = count(Rcpp::IntegerMatrix(
        static_cast<int>(bodies.length), static_cast<int>(bodies.size()), bodies.items.begin()));
    std::vector<druid::Counts> counts;
    counts.reserve(sums.size() / 2);
    for (R_xlen_t i = 0; i + 1 < sums.size(); i += 2) {
      counts.push_back(druid::as_counts(sums[i], sums[i + 1]));
    }
    return counts;
  };
  druid::FedCounts source(feed, distinct_rows, vocabulary, runtime);
  return druid::search_rules(vocabulary, settings, source, runtime);
}
