#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/row_set.h"
#include "core/runtime.h"
#include "learn/feature.h"
#include "learn/measures.h"
#include "learn/rule.h"

namespace druid::learn {

// The weight of the rows in both sets. Null `weights` count each row once.
double weigh_common(const RowSet& a, const RowSet& b, const double* weights);

// A set of rows as its words that are not 0.
using SparseRows = std::vector<CommonWord>;

// A label and a weight for each row.
struct Labelling {
  const Label* labels = nullptr;
  std::size_t n_labels = 0;
  const double* weights = nullptr;
  bool are_frequencies = false;  // Whether a row of weight n is n cases, and not one.

  double weight(Row row) const { return weights == nullptr ? 1 : weights[row]; }
};

// Classes are numbered from the commonest, so the lowest label wins any tie between them. Weights
// are positive, and on a grid that makes their sums exact.
class TrainingSet {
 public:
  TrainingSet(const EncodedTable& table, const std::vector<bool>& ordered, Labelling classes,
              Runtime& runtime);

  // Not copied, since `classes_` may point into it.
  TrainingSet(const TrainingSet&) = delete;
  TrainingSet& operator=(const TrainingSet&) = delete;
  ~TrainingSet() = default;

  // Renumbers the rows: row i becomes what row order[i] was.
  void reorder(const std::vector<Row>& order, Runtime& runtime);

  std::size_t n_rows() const { return n_rows_; }
  std::uint32_t n_columns() const { return static_cast<std::uint32_t>(features_.size()); }
  const Feature& feature(std::size_t column) const { return features_[column]; }
  const Labelling& classes() const { return classes_; }
  Label n_classes() const { return static_cast<Label>(classes_.n_labels); }

  // The row's bin in each column.
  const std::uint8_t* cells(Row row) const { return cells_.data() + row * features_.size(); }
  Level level(Row row, std::size_t column) const {
    const Feature& of = features_[column];
    return of.is_wide() ? of.level_at(of.place_of(row)) : cells(row)[column];
  }

  bool asks_for_missing(const Condition& condition) const {
    return condition.bounds.front() == features_[condition.column].n_levels();
  }

  const RowSet& all() const { return all_; }
  const RowSet& rows_of(Label label) const { return class_rows_[label]; }
  RowSet rows_of(const Condition& condition) const;
  RowSet rows_of(const Body& body) const;

  Coverage measure(const RowSet& rows, Label label) const {
    return measure(rows, label, classes_.weights);
  }
  Coverage measure(const RowSet& rows, Label label, const double* weights) const {
    return {weigh_common(rows, rows, weights), weigh_common(rows, class_rows_[label], weights)};
  }
  Coverage measure(const SparseRows& rows, const RowSet& among, Label label) const;
  std::vector<double> class_weights(const RowSet& rows) const;
  Label commonest_class(const RowSet& rows) const;

  // What one RowSet takes.
  double set_bytes() const { return static_cast<double>(all_.n_words() * sizeof(Word)); }

 private:
  // `read(column)` gives the column's Feature.
  template <typename Read>
  void index_rows(Read read, Runtime& runtime);

  std::size_t n_rows_;
  Labelling classes_;
  std::vector<Label> reordered_labels_;
  std::vector<double> reordered_weights_;
  RowSet all_;
  std::vector<RowSet> class_rows_;
  std::vector<Feature> features_;
  std::vector<std::uint8_t> cells_;
};

// The first of the greatest.
inline Label majority(const double* counts, std::size_t n_labels) {
  return static_cast<Label>(std::max_element(counts, counts + n_labels) - counts);
}

}  // namespace druid::learn
