// The search on rows that stay in their partitions. See R/spark-search.R. Bodies cross as a matrix
// of items, a column each, and counts as a vector in which the two populations alternate.
#include "bind_search.h"
#include "mine/fed_counts.h"

// The conditions that can appear in a rule.
// [[Rcpp::export(rng = false)]]
SEXP cpp_search_items(const Rcpp::List& plan) {
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan);
  druid::Conjunctions items;
  for (druid::Item item = 0; item < vocabulary.size(); ++item) {
    items.conditions.push_back(vocabulary[item].condition());
  }
  return druid::wrap_conjunctions(items);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_count_bodies(const Rcpp::IntegerMatrix& bodies, const Rcpp::List& parts,
                      const Rcpp::List& plan, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const druid::Vocabulary vocabulary = druid::as_vocabulary(plan);
  const druid::BodyList list{static_cast<std::size_t>(bodies.nrow()),
                             std::vector<druid::Item>(bodies.begin(), bodies.end())};
  const std::vector<druid::Counts> counts =
      druid::count_bodies(list, druid::as_parts(parts), vocabulary, runtime);
  Rcpp::NumericVector out = druid::new_vector(REALSXP, 2 * counts.size());
  for (R_xlen_t i = 0; i < out.size(); ++i) out[i] = druid::as_double(counts[i / 2][i % 2]);
  return out;
}
