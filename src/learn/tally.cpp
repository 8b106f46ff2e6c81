#include "learn/tally.h"

namespace druid::learn {

void list_rows(const RowSet& rows, std::vector<Row>& out) {
  out.resize(rows.count());
  rows.for_each([next = out.data()](std::size_t row) mutable { *next++ = static_cast<Row>(row); });
}

Tally::Tally(const TrainingSet& data, Labelling labelling)
    : data_(data), labelling_(labelling), offsets_(1), totals_(labelling.n_labels) {
  for (std::size_t c = 0; c < data.n_columns(); ++c) {
    const std::size_t n_slots = data.feature(c).n_bins() + 1;
    offsets_.push_back(offsets_.back() + n_slots * labelling.n_labels);
  }
  counts_.resize(offsets_.back());
}

void Tally::forget() { n_current_ = 0; }

void Tally::assign(const std::vector<Row>& rows) {
  forget();
  rows_ = rows;
  std::fill(counts_.begin(), counts_.end(), 0);
  std::fill(totals_.begin(), totals_.end(), 0);
  add(rows_, 1);
}

void Tally::move_to(const RowSet& rows) {
  if (n_current_ == 0 || n_current_ >= 2 * rows.count_common(current_)) {
    list_rows(rows, rows_);
    assign(rows_);
  } else {
    rows_.clear();
    const auto add_difference = [&](const RowSet& from, const RowSet& without, double sign) {
      scratch_ = from;
      list_rows(scratch_ -= without, changed_rows_);
      add(changed_rows_, sign);
    };
    add_difference(current_, rows, -1);
    add_difference(rows, current_, 1);
  }
  current_ = rows;
  n_current_ = rows.count();
}

void Tally::add(const std::vector<Row>& rows, double sign) {
  with_width(labelling_.n_labels, [&](auto width) {
    const std::size_t n_columns = data_.n_columns();
    const std::size_t* offsets = offsets_.data();
    for (const Row row : rows) {
      const double weight = sign * labelling_.weight(row);
      const std::uint8_t* cells = data_.cells(row);
      double* counts = counts_.data() + labelling_.labels[row];
      totals_[labelling_.labels[row]] += weight;
#pragma GCC unroll 4
      for (std::size_t c = 0; c < n_columns; ++c) counts[offsets[c] + cells[c] * width] += weight;
    }
  });
}

void Tally::sort_places(const Feature& feature) {
  if (rows_.empty() && n_current_ > 0) list_rows(current_, rows_);
  constexpr std::size_t kRowsToOneWorthSorting = 1024;
  if (rows_.size() * kRowsToOneWorthSorting < data_.n_rows()) {
    places_.clear();
    for (const Row row : rows_) places_.push_back(feature.place_of(row));
    std::sort(places_.begin(), places_.end());
    return;
  }
  marked_places_.reset(data_.n_rows());
  for (const Row row : rows_) marked_places_.insert(feature.place_of(row));
  list_rows(marked_places_, places_);
}

// A bin is scanned for its rows, until that has cost as much as sorting them all would.
Tally::Places Tally::list_places(const Feature& feature, std::size_t bin) {
  constexpr std::size_t kScansToASort = 4;
  const std::uint32_t start = feature.first_place(bin);
  const std::uint32_t end = feature.first_place(bin + 1);
  n_places_scanned_ += end - start;
  if (!are_places_sorted_ && n_places_scanned_ > kScansToASort * n_current_) {
    sort_places(feature);
    are_places_sorted_ = true;
  }
  if (are_places_sorted_) {
    const auto first = std::lower_bound(places_.begin(), places_.end(), start);
    return {&*first, static_cast<std::size_t>(std::lower_bound(first, places_.end(), end) - first)};
  }
  places_.resize(end - start);
  std::size_t n = 0;
  for (std::uint32_t place = start; place < end; ++place) {
    places_[n] = place;
    n += static_cast<std::size_t>(current_.contains(feature.row_at(place)));
  }
  return {places_.data(), n};
}

Level Tally::level_before(const Feature& feature, Places places) const {
  if (are_places_sorted_) return feature.level_at(*(places.first - 1));
  std::uint32_t place = *places.first - 1;
  while (!current_.contains(feature.row_at(place))) --place;
  return feature.level_at(place);
}

void Tally::read_cases(const Feature& feature, Places places) {
  cases_.resize(places.size);
  for (std::size_t i = 0; i < places.size; ++i) {
    const Row row = feature.row_at(places.first[i]);
    cases_[i] = {feature.level_at(places.first[i]), labelling_.labels[row], labelling_.weight(row)};
  }
}

}  // namespace druid::learn
