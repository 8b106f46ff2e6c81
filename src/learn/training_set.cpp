#include "learn/training_set.h"

#include <algorithm>

namespace druid::learn {

double weigh_common(const RowSet& a, const RowSet& b, const double* weights) {
  if (weights == nullptr) return static_cast<double>(a.count_common(b));
  RowSet common;
  common.assign_intersection(a, b);
  double total = 0;
  common.for_each([&](std::size_t row) { total += weights[row]; });
  return total;
}

template <typename Read>
void TrainingSet::index_rows(Read read, Runtime& runtime) {
  class_rows_.assign(n_classes(), RowSet(n_rows_));
  for (Row row = 0; row < n_rows_; ++row) class_rows_[classes_.labels[row]].insert(row);

  const std::size_t width = features_.size();
  std::vector<std::vector<std::uint8_t>> bytes(width);
  runtime.begin_stage("Reading columns", width);
  const auto cost = 5 * static_cast<double>(n_rows_ * width);
  runtime.for_each(width, cost, [&](std::size_t c, unsigned /*worker*/) {
    const Feature& feature = features_[c] = read(c);
    bytes[c].assign(n_rows_, static_cast<std::uint8_t>(feature.n_bins()));
    for (std::size_t bin = 0; bin < feature.n_bins(); ++bin) {
      for (auto place = feature.first_place(bin); place < feature.first_place(bin + 1); ++place) {
        bytes[c][feature.row_at(place)] = static_cast<std::uint8_t>(bin);
      }
    }
    runtime.advance(1);
  });
  cells_.resize(n_rows_ * width);
  std::uint8_t* cell = cells_.data();
  for (Row row = 0; row < n_rows_; ++row) {
    for (const std::vector<std::uint8_t>& column : bytes) *cell++ = column[row];
  }
}

TrainingSet::TrainingSet(const EncodedTable& table, const std::vector<bool>& ordered,
                         Labelling classes, Runtime& runtime)
    : n_rows_(table.n_rows),
      classes_(classes),
      all_(RowSet::all(n_rows_)),
      features_(table.columns.size()) {
  constexpr double kMostBytesInACell = 25;
  const auto n_cells = static_cast<double>(n_rows_ * features_.size());
  runtime.charge(kMostBytesInACell * n_cells + set_bytes() * n_classes());
  const auto read = [&](std::size_t c) {
    std::vector<Level> levels(n_rows_);
    table.columns[c].read(table.rows(), levels.data());
    return Feature(levels, table.columns[c].n_levels, ordered[c]);
  };
  index_rows(read, runtime);
}

void TrainingSet::reorder(const std::vector<Row>& order, Runtime& runtime) {
  const auto gather = [&](auto value_of) {
    std::vector<decltype(value_of(Row()))> values(n_rows_);
    std::transform(order.begin(), order.end(), values.begin(), value_of);
    return values;
  };
  reordered_labels_ = gather([&](Row row) { return classes_.labels[row]; });
  classes_.labels = reordered_labels_.data();
  if (classes_.weights != nullptr) {
    reordered_weights_ = gather([&](Row row) { return classes_.weights[row]; });
    classes_.weights = reordered_weights_.data();
  }
  const auto read = [&](std::size_t c) {
    return Feature(gather([&](Row row) { return level(row, c); }), features_[c].n_levels(),
                   features_[c].is_ordered());
  };
  index_rows(read, runtime);
}

RowSet TrainingSet::rows_of(const Condition& condition) const {
  RowSet rows;
  features_[condition.column].find_rows(condition.bounds, rows);
  return rows;
}

RowSet TrainingSet::rows_of(const Body& body) const {
  RowSet rows = all_;
  RowSet passing;
  for (const Condition& condition : body) {
    features_[condition.column].find_rows(condition.bounds, passing);
    rows &= passing;
  }
  return rows;
}

Coverage TrainingSet::measure(const SparseRows& rows, const RowSet& among, Label label) const {
  if (classes_.weights == nullptr) {
    const NestedCounts counts =
        kernels().count_listed(rows.data(), rows.size(), among.words(), class_rows_[label].words());
    return {static_cast<double>(counts.outer), static_cast<double>(counts.inner)};
  }
  Coverage total;
  for (const auto [w, bits] : rows) {
    for_each_in_word(w, bits & among.words()[w], [&](std::size_t row) {
      const double weight = classes_.weights[row];
      total += {weight, weight * static_cast<double>(classes_.labels[row] == label)};
    });
  }
  return total;
}

std::vector<double> TrainingSet::class_weights(const RowSet& rows) const {
  std::vector<double> weights;
  weights.reserve(class_rows_.size());
  for (const RowSet& own : class_rows_)
    weights.push_back(weigh_common(rows, own, classes_.weights));
  return weights;
}

Label TrainingSet::commonest_class(const RowSet& rows) const {
  return majority(class_weights(rows).data(), n_classes());
}

}  // namespace druid::learn
