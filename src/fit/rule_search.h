// Finds the rules that would most improve a model, from the slope of its likelihood at each row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fit/axis_scan.h"
#include "fit/tally.h"

namespace druid::fit {

// What the rows that satisfy a rule's body and its head are compared with.
enum class Reference : std::uint8_t {
  kOtherCases,  // The rest of the body, where the head's column is known.
  kOtherRows,   // All other rows. The head is then just one more condition.
};

struct SearchPlan {
  Reference reference = Reference::kOtherCases;
  std::size_t longest_body = 2;
  double length_price = 0;         // A further price for each condition of a body.
  double least_pair_budget = 4e5;  // Rows to add to the pairs' tables in each search.
  double effort = 1;               // Scales the budgets of work.
};

class RuleSearch {
 public:
  RuleSearch(const Dataset& data, SearchPlan plan, Runtime& runtime);

  // The slopes must outlive the calls that follow.
  void aim(const std::vector<Slope>& slopes, Gain gain);
  // The best few rules of each length, and the best head of every column with an empty body.
  //
  // Every pair of columns is crossed, so a pure interaction of two is found. On a large table only
  // the pairs that did best before are, unless it is `thorough`. The best are then refined and
  // extended, a condition at a time.
  std::vector<Rule> find(bool thorough);
  // Whether a thorough search would have crossed more pairs than the last one did; and whether it
  // crosses them all.
  bool has_skipped_pairs() const { return has_skipped_pairs_; }
  bool crosses_all_pairs() const { return crosses_all_pairs_; }

  // Moves each condition to the best on its column, given the others.
  Rule refine(Rule rule) const;
  // Adds the best further condition to the body.
  Rule extend(const Rule& rule) const;
  void set_aside(std::uint32_t column) { is_set_aside_[column] = true; }
  double price(const Rule& rule) const;
  // Of any rule; NaN if no column offers one.
  double least_price() const;
  // The sums at each code of a column, among some rows.
  Tally tally(std::uint32_t column, const RowSet& rows) const;
  // The same among all rows, as of the last find().
  const Tally& tally(std::uint32_t column) const { return tallies_[column]; }

 private:
  struct Pair {
    std::uint32_t first;
    std::uint32_t second;
    double merit;
  };

  bool may_be_head(std::uint32_t column) const;
  bool may_be_body(std::uint32_t column) const;
  double frame_price(std::size_t length) const;
  std::size_t affordable(double budget, double cost, std::size_t least, std::size_t most) const;

  std::vector<Tally> tally_many(const std::vector<std::uint32_t>& columns,
                                const RowSet& rows) const;
  void scan_heads(BestChoice& best, const Axis& axis, const Sums* bins, bool has_body) const;
  Rule best_head(Rule rule, const Tally& bins) const;
  Rule best_addition(const Rule& rule, const std::vector<std::uint32_t>& columns) const;
  Rule best_of_pair(std::uint32_t body, std::uint32_t head, const Sums* table) const;

  std::vector<Rule> find_alone();
  void list_pairs(const std::vector<Rule>& alone);
  std::array<Rule, 2> cross(const Pair& pair) const;
  std::vector<Rule> cross_pairs(bool thorough);

  const Dataset& data_;
  SearchPlan plan_;
  Runtime& runtime_;
  double n_heads_ = 0;
  double n_body_columns_ = 0;  // That one head leaves free.
  std::vector<bool> is_set_aside_;
  std::vector<Pair> pairs_;
  bool has_skipped_pairs_ = false;
  bool crosses_all_pairs_ = true;

  const Slope* slopes_ = nullptr;
  Gain gain_ = Gain::quadratic(0);
  Sums total_;
  std::vector<Tally> tallies_;
  bool has_tallies_ = false;  // For these slopes.
};

}  // namespace druid::fit
