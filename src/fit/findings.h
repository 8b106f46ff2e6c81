// What the searches for differences are given, and what they share.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "fit/column_term.h"
#include "fit/rule.h"
#include "fit/term_test.h"

namespace druid::fit {

struct FindingOptions {
  std::size_t most_findings = 10;
  std::size_t max_length = 2;
  double alpha = 0.05;
};

// How the search went.
struct Coverage {
  bool has_more = false;  // Something significant is left.
  bool crosses_all_pairs = true;
  double n_searched = NAN;   // The rows in the sample, if the search took one.
  double least_price = NAN;  // That any rule could pay.
};

// The rules to test: the best few of each length, from rules in order of merit.
std::vector<Rule> shortlist(const std::vector<Rule>& rules, std::size_t each_length);

// The other side of a condition, among the known cells or, if it asks which are missing, among all.
// It has no bounds if one condition cannot say that.
Condition other_side(const Condition& condition, const Predictor& predictor);

// Whether the search could have chosen it: a set of labels must be short, and name no rare one.
bool is_offered(const Condition& condition, const Predictor& predictor);

// Of a logical column.
Clause where_true(const Dataset& data, std::uint32_t column);

bool asks_if_missing(const Condition& condition, const Predictor& predictor);

// The mass of each group at each code.
std::vector<std::vector<double>> group_masses(const Dataset& data, const Predictor& predictor,
                                              const RowSet& rows);

// Whether the cells of a column tell some group from all the others, but for 1 row in 100.
bool separates_a_group(const Dataset& data, const Predictor& predictor, const ColumnCells& cells);

// Whether two columns of numbers rise and fall together, or against each other, by their ranks.
bool are_correlated(const Dataset& data, const Predictor& a, const Predictor& b);

// The condition that best tells `rows` from the others, on any column for bodies but one.
std::optional<Clause> best_description(const Dataset& data, const RowSet& rows,
                                       std::uint32_t not_on, Runtime& runtime);

// Whether most of the rows in either set are in both.
bool are_alike(const RowSet& a, const RowSet& b);

}  // namespace druid::fit
