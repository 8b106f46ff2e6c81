#include "mine/vocabulary.h"

#include <algorithm>
#include <utility>

namespace druid {

Vocabulary::Vocabulary(const std::vector<ColumnProfile>& columns, Counts totals,
                       const Settings& settings)
    : totals_(totals), columns_(columns.size()) {
  add_body_items(columns, settings);
  std::vector<std::vector<Item>> body_items(columns.size());
  for (Item item = 0; item < n_body_items_; ++item) {
    body_items[entries_[item].column].push_back(item);
  }
  for (std::uint32_t c = 0; c < columns.size(); ++c) {
    if (!columns[c].in_heads) continue;
    columns_[c].n_heads = columns[c].n_values;
    n_heads_ += columns[c].n_values;
    n_left_out_heads_ += columns_[c].left_out ? 1 : 0;
    add_heads(c, columns[c], body_items[c], settings.thresholds);
  }
}

Item Vocabulary::add(std::uint32_t column, Level level, Counts rows) {
  entries_.push_back({column, level, rows});
  return static_cast<Item>(entries_.size() - 1);
}

Item Vocabulary::find(std::uint32_t column, Level level) const {
  for (Item item = 0; item < size(); ++item) {
    if (entries_[item].column == column && entries_[item].level == level) return item;
  }
  return kNoItem;
}

void Vocabulary::add_body_items(const std::vector<ColumnProfile>& columns,
                                const Settings& settings) {
  for (std::uint32_t c = 0; c < columns.size(); ++c) {
    const std::vector<Counts>& rows = columns[c].level_rows;
    for (Level level = 0; columns[c].in_bodies && level + 1 < rows.size(); ++level) {
      if (settings.outstanding_only && rows[level] == totals_) {
        columns_[c].left_out = true;
        ++n_left_out_;
      } else if (rows[level].reaches(settings.thresholds.min_rows)) {
        add(c, level, rows[level]);
      }
    }
  }
  std::stable_sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return a.rows[0] + a.rows[1] < b.rows[0] + b.rows[1];
  });
  n_body_items_ = static_cast<Item>(entries_.size());
}

void Vocabulary::add_heads(std::uint32_t column, const ColumnProfile& profile,
                           const std::vector<Item>& body_items, const Thresholds& thresholds) {
  const auto n_levels = static_cast<Level>(profile.level_rows.size() - 1);
  const Counts missing = profile.level_rows[n_levels];
  if (missing[0] == totals_[0] || missing[1] == totals_[1]) return;
  const Counts least_hits = thresholds.least_hits(missing);
  has_known_head_ = true;

  std::vector<Item> item_of_level(n_levels, kNoItem);
  for (const Item item : body_items) item_of_level[entries_[item].level] = item;
  HeadColumn head_column{column, kNoItem, {}};
  for (Level level = 0; level < n_levels; ++level) {
    const Counts rows = profile.level_rows[level];
    if (rows[0] < least_hits[0] && rows[1] < least_hits[1]) continue;
    if (rows == totals_ && thresholds.min_power.numerator > 0) continue;
    const Item known = item_of_level[level];
    head_column.heads.push_back(known != kNoItem ? known : add(column, level, rows));
  }
  if (head_column.heads.empty()) return;
  if (!missing.none()) head_column.missing = add(column, n_levels, missing);
  columns_[column].missing = head_column.missing;
  head_columns_.push_back(std::move(head_column));
}

}  // namespace druid
