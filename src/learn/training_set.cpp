#include "learn/training_set.h"

namespace druid::learn {

double weigh_common(const RowSet& a, const RowSet& b, const double* weights) {
  if (weights == nullptr) return static_cast<double>(a.count_common(b));
  RowSet common;
  common.assign_intersection(a, b);
  double total = 0;
  common.for_each([&](std::size_t row) { total += weights[row]; });
  return total;
}

TrainingSet::TrainingSet(const EncodedTable& table, const std::vector<bool>& ordered,
                         Labelling classes, Runtime& runtime)
    : n_rows_(table.n_rows),
      classes_(classes),
      all_(RowSet::all(n_rows_)),
      features_(table.columns.size()) {
  const std::size_t width = features_.size();
  constexpr double kMostBytesInACell = 25;
  const auto n_cells = static_cast<double>(n_rows_ * width);
  runtime.charge(kMostBytesInACell * n_cells + set_bytes() * n_classes());
  class_rows_.assign(n_classes(), RowSet(n_rows_));
  for (Row row = 0; row < n_rows_; ++row) class_rows_[classes.labels[row]].insert(row);

  std::vector<std::vector<std::uint8_t>> bytes(width);
  runtime.begin_stage("Reading columns", width);
  runtime.for_each(width, 5 * n_cells, [&](std::size_t c, unsigned /*worker*/) {
    const EncodedColumn& column = table.columns[c];
    std::vector<Level> levels(n_rows_);
    column.read(table.rows(), levels.data());
    const Feature& feature = features_[c] = Feature(levels, column.n_levels, ordered[c]);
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
