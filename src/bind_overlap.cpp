// Rules as sparse columns of rows: rule_matrix() and distinct_rules().
#include <RcppArmadillo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "bind_search.h"
#include "mine/shortening.h"

namespace {

using Conjunction = std::vector<druid::Item>;

// From `compile_parsed()` in R/rule-matrix.R.
struct Compiled {
  std::vector<druid::EncodedTable> tables;
  druid::ConditionSet conditions;
  std::vector<Conjunction> rules;

  explicit Compiled(const Rcpp::List& part)
      : tables{druid::as_table(part["table"])},
        rules(druid::as_conjunctions(part["rules"], conditions)) {}

  template <typename Visit>
  void for_each_block(std::size_t passes, druid::Runtime& runtime, Visit visit) const {
    druid::for_each_block(tables, conditions, passes, runtime,
                          [&](const druid::MatchedBlock& block, unsigned) { visit(block); });
  }
};

// Rules are compared this many at a time, which bounds the memory whatever their number.
constexpr std::size_t kTile = 128;

// The block's rows by the tile of `chosen` that starts at `first`.
arma::sp_mat incidence(const druid::MatchedBlock& block, const Compiled& part,
                       const std::vector<std::size_t>& chosen, std::size_t first) {
  std::vector<arma::uword> rows;
  std::vector<arma::uword> starts{0};
  druid::RowSet matched;
  for (std::size_t i = first; i < std::min(first + kTile, chosen.size()); ++i) {
    block.match(part.rules[chosen[i]], matched);
    matched.for_each([&](std::size_t row) { rows.push_back(row); });
    starts.push_back(rows.size());
  }
  return {arma::uvec(rows), arma::uvec(starts), arma::vec(rows.size(), arma::fill::ones),
          static_cast<arma::uword>(block.rows.size), static_cast<arma::uword>(starts.size() - 1)};
}

// The rows that each rule of `tile` shares with each of `others`. Sums of whole numbers are exact,
// so the order of the blocks does not matter.
arma::mat count_shared(const Compiled& part, const std::vector<std::size_t>& tile,
                       const std::vector<std::size_t>& others, druid::Runtime& runtime) {
  arma::mat shared(tile.size(), others.size(), arma::fill::zeros);
  std::mutex adding;
  part.for_each_block(
      kTile * kTile * others.size(), runtime, [&](const druid::MatchedBlock& block) {
        const druid::Counts all = block.items.count(block.items.all());
        const double weight = druid::as_double(all[0] + all[1]) / druid::as_double(block.rows.size);
        const arma::sp_mat left = incidence(block, part, tile, 0).t();
        for (std::size_t first = 0; first < others.size(); first += kTile) {
          const arma::mat product(arma::sp_mat(left * incidence(block, part, others, first)));
          runtime.check();
          const std::lock_guard<std::mutex> lock(adding);
          shared.cols(first, first + product.n_cols - 1) += weight * product;
        }
      });
  return shared;
}

}  // namespace

// The rows of each rule, as the slots `i` and `p` of a compressed sparse matrix.
// [[Rcpp::export(rng = false)]]
SEXP cpp_rule_rows(const Rcpp::List& compiled, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const Compiled part(compiled);
  const std::size_t n_rules = part.rules.size();
  // By a block's first row: how many rows each rule has there, and then where they go.
  std::map<std::size_t, std::vector<std::size_t>> places;
  std::mutex adding;
  part.for_each_block(4 * n_rules, runtime, [&](const druid::MatchedBlock& block) {
    std::vector<std::size_t> sizes;
    druid::RowSet matched;
    for (const Conjunction& rule : part.rules) {
      block.match(rule, matched);
      sizes.push_back(matched.count());
    }
    const std::lock_guard<std::mutex> lock(adding);
    places[block.rows.first] = std::move(sizes);
  });
  std::vector<int> starts{0};
  std::size_t n_cells = 0;
  for (std::size_t r = 0; r < n_rules; ++r) {
    for (auto& [first, own] : places) n_cells += std::exchange(own[r], n_cells);
    if (n_cells > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
      throw druid::MemoryLimit();
    }
    starts.push_back(static_cast<int>(n_cells));
  }
  runtime.require(druid::as_double(n_cells * (sizeof(int) + sizeof(double))));
  Rcpp::IntegerVector rows =
      druid::build_safely([&] { return Rf_allocVector(INTSXP, static_cast<R_xlen_t>(n_cells)); });
  int* const cells = rows.begin();
  part.for_each_block(16 * n_rules, runtime, [&](const druid::MatchedBlock& block) {
    druid::RowSet matched;
    const std::vector<std::size_t>& own = places.at(block.rows.first);
    for (std::size_t r = 0; r < n_rules; ++r) {
      int* next = cells + own[r];
      block.match(part.rules[r], matched);
      matched.for_each([&](std::size_t i) { *next++ = static_cast<int>(block.rows.first + i); });
    }
  });
  return Rcpp::List::create(Rcpp::Named("i") = rows, Rcpp::Named("p") = starts);
}

// Takes the rules in order. Each is folded into the first kept rule with which it shares `overlap`
// of the rows in either or, if their `heads` are equal, of its own rows. Otherwise it is kept.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fold_overlaps(const Rcpp::List& parts, const Rcpp::IntegerVector& heads,
                       const Rcpp::NumericVector& sizes, double overlap, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  const std::array<Compiled, 2> compiled{Compiled(parts[0]), Compiled(parts[1])};
  const std::size_t n_rules = compiled[0].rules.size();
  const int* const head_of = heads.begin();
  constexpr double kRounding = 1e-13;
  const double least = overlap * (1 - kRounding);
  std::vector<int> into(n_rules);
  std::iota(into.begin(), into.end(), 1);
  std::vector<bool> is_narrower(n_rules);
  std::vector<double> share(n_rules);
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < n_rules; first += kTile) {
    std::vector<std::size_t> tile(std::min(kTile, n_rules - first));
    std::iota(tile.begin(), tile.end(), first);
    const std::size_t n_before = kept.size();
    std::vector<std::size_t> others = kept;
    others.insert(others.end(), tile.begin(), tile.end());
    const arma::mat shared = count_shared(compiled[0], tile, others, runtime) / sizes[0] +
                             count_shared(compiled[1], tile, others, runtime) / sizes[1];
    const auto fold = [&](std::size_t rule) {
      for (std::size_t k = 0; k < kept.size(); ++k) {
        const double both = shared(rule - first, k < n_before ? k : n_before + kept[k] - first);
        const bool is_alike = both >= least * (share[rule] + share[kept[k]] - both);
        const bool is_inside = head_of[rule] == head_of[kept[k]] && both >= least * share[rule];
        if (both == 0 || !(is_alike || is_inside)) continue;
        into[rule] = static_cast<int>(kept[k]) + 1;
        is_narrower[rule] = !is_alike;
        return true;
      }
      return false;
    };
    for (const std::size_t rule : tile) {
      share[rule] = shared(rule - first, n_before + rule - first);
      if (!fold(rule)) kept.push_back(rule);
    }
  }
  return Rcpp::List::create(Rcpp::Named("into") = into, Rcpp::Named("is_narrower") = is_narrower);
}

// The pairs of a rule and a column that are left in the bodies, without the needless conditions.
// [[Rcpp::export(rng = false)]]
SEXP cpp_needed_columns(const Rcpp::List& parts, double alpha, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  std::vector<druid::GivenPart> given;
  for (const Rcpp::List part : parts) {
    druid::GivenPart& added = given.emplace_back();
    added.tables = {druid::as_table(part["table"])};
    added.rules = druid::as_given_rules(part["rules"], added.conditions);
  }
  druid::drop_needless_conditions(given, std::log(alpha), runtime);
  std::vector<int> rules;
  std::vector<int> columns;
  for (std::size_t r = 0; r < given[0].rules.size(); ++r) {
    for (const druid::Item item : given[0].rules[r].body) {
      rules.push_back(static_cast<int>(r) + 1);
      columns.push_back(static_cast<int>(given[0].conditions[item].column) + 1);
    }
  }
  return Rcpp::List::create(Rcpp::Named("rule") = rules, Rcpp::Named("column") = columns);
}
