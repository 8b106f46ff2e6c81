#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/parts.h"
#include "core/row_set.h"
#include "core/runtime.h"
#include "fit/predictor.h"

namespace druid::fit {

using Row = std::uint32_t;

// A part, and what else is known of its rows. Its populations are the *groups*, which may be
// classes.
struct Observations : Part {
  const double* outcomes = nullptr;
  const double* weights = nullptr;
  const int* clusters = nullptr;  // From 1, in a fixed order such as that of their labels.
};

// The distinct rows, in an order that depends only on their content. So no sum, and no result,
// depends on the order in which they came, or on whether they came repeated or with counts.
class Dataset {
 public:
  Dataset(const std::vector<Observations>& parts, const std::vector<Role>& roles, Runtime& runtime);

  // A share of the counted rows. Their order is as good as random, so it takes them at even steps.
  Dataset(const Dataset& whole, double share);

  std::size_t size() const { return groups_.size(); }
  const std::vector<Predictor>& predictors() const { return predictors_; }
  const Predictor& operator[](std::size_t column) const { return predictors_[column]; }

  std::size_t n_groups() const { return group_masses_.size(); }
  const Code* groups() const { return groups_.data(); }
  const double* outcomes() const { return outcomes_.empty() ? nullptr : outcomes_.data(); }
  double count(Row row) const { return counts_[row]; }
  double n_counted() const { return n_counted_; }

  // Weights are scaled to add up to Kish's effective number of rows.
  bool is_weighted() const { return !weights_.empty(); }
  double weight(Row row) const { return is_weighted() ? weights_[row] : 1; }
  double mass(Row row) const { return count(row) * weight(row); }
  double group_mass(std::size_t group) const { return group_masses_[group]; }
  double total_mass() const { return total_mass_; }

  std::size_t n_clusters() const { return n_clusters_; }  // 0 if each row stands alone.
  std::uint32_t cluster(Row row) const { return clusters_[row]; }

  const RowSet& all() const { return all_; }
  RowSet rows_of(const Condition& condition) const;
  RowSet rows_of(const std::vector<Condition>& conjunction) const;
  RowSet rows_of_group(std::size_t group) const;
  RowSet known_rows(std::uint32_t column) const;

 private:
  void keep_roles_of(const Dataset& from, const std::vector<Row>& rows);
  void scale_weights();

  std::vector<Predictor> predictors_;
  std::vector<Code> groups_;
  std::vector<std::uint32_t> counts_;
  std::vector<double> outcomes_;
  std::vector<double> weights_;
  std::vector<std::uint32_t> clusters_;
  std::vector<double> group_masses_;
  double total_mass_ = 0;
  double n_counted_ = 0;
  std::size_t n_clusters_ = 0;
  RowSet all_;
};

// Calls visit(first, end) for stretches of rows, on any thread.
template <typename Visit>
void for_each_chunk(std::size_t n_rows, double cost_per_row, Runtime& runtime, Visit visit) {
  constexpr std::size_t kChunkRows = 1U << 15U;
  runtime.for_each(divide_up(n_rows, kChunkRows), as_double(n_rows) * cost_per_row,
                   [&](std::size_t chunk, unsigned /*worker*/) {
                     visit(chunk * kChunkRows, std::min((chunk + 1) * kChunkRows, n_rows));
                   });
}

// Adds up one number for each row by the units that were sampled, and gives the sum of their
// squares.
class UnitSums {
 public:
  explicit UnitSums(const Dataset& data) : data_(data), sums_(data.n_clusters()) {}

  // `value` is that of one of the row's copies.
  void add(Row row, double value) {
    if (sums_.empty()) {
      squares_ += data_.count(row) * value * value;
    } else {
      sums_[data_.cluster(row)] += data_.count(row) * value;
    }
  }
  const std::vector<double>& by_cluster() const { return sums_; }
  double sum_of_squares() const {
    double total = squares_;
    for (const double sum : sums_) total += sum * sum;
    return total;
  }

 private:
  const Dataset& data_;
  std::vector<double> sums_;
  double squares_ = 0;
};

}  // namespace druid::fit
