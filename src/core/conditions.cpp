#include "core/conditions.h"

#include <algorithm>
#include <utility>

#include "core/row_runs.h"

namespace druid {
namespace {

std::vector<Level> common_bounds(const std::vector<Level>& a, const std::vector<Level>& b) {
  std::vector<Level> common;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Level low = std::max(a[i], b[j]);
    const Level high = std::min(a[i + 1], b[j + 1]);
    if (low < high) common.insert(common.end(), {low, high});
    (a[i + 1] < b[j + 1] ? i : j) += 2;
  }
  return common;
}

// Finds the rows of each condition in one block after another.
class BlockMatcher {
 public:
  const ItemRows& match(const RowRun& run, RowSpan rows, const ConditionSet& conditions,
                        const std::vector<std::vector<Item>>& items_by_column) {
    items_.lay_out({{rows.size, run.shift}}, conditions.size());
    for (std::size_t c = 0; c < items_by_column.size(); ++c) {
      if (items_by_column[c].empty()) continue;
      find_rows_below(run.table->columns[c], rows);
      for (const Item item : items_by_column[c]) {
        RowSet& marked = items_.entry(item).marked;
        marked.reset(items_.n_positions());
        // The sets are nested, so toggling each bound's set leaves the rows between the bounds.
        for (const Level bound : conditions[item].bounds) marked ^= below_[bound];
      }
    }
    return items_;
  }

 private:
  void find_rows_below(const EncodedColumn& column, RowSpan rows) {
    const std::size_t n_bounds = column.n_levels + 2;
    below_.resize(std::max(below_.size(), n_bounds));
    for (std::size_t bound = 0; bound < n_bounds; ++bound)
      below_[bound].reset(items_.n_positions());
    levels_.resize(rows.size);
    column.read(rows, levels_.data());
    for (std::size_t row = 0; row < rows.size; ++row) below_[levels_[row] + 1].insert(row);
    for (std::size_t bound = 2; bound < n_bounds; ++bound) below_[bound] |= below_[bound - 1];
  }

  ItemRows items_;
  std::vector<Level> levels_;
  std::vector<RowSet> below_;
};

}  // namespace

Item ConditionSet::add(const Condition& condition) {
  const auto [place, is_new] = items_.try_emplace(condition, static_cast<Item>(size()));
  if (is_new) conditions_.push_back(condition);
  return place->second;
}

std::vector<Item> ConditionSet::add_conjunction(std::vector<Condition> terms) {
  std::sort(terms.begin(), terms.end());
  std::vector<Item> items;
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (t + 1 < terms.size() && terms[t + 1].column == terms[t].column) {
      terms[t + 1].bounds = common_bounds(terms[t].bounds, terms[t + 1].bounds);
    } else {
      items.push_back(add(terms[t]));
    }
  }
  return items;
}

void MatchedBlock::match(const std::vector<Item>& body, RowSet& out) const {
  out = items.all();
  for (const Item item : body) out &= items.entry(item).marked;
}

void for_each_block(const std::vector<EncodedTable>& tables, const ConditionSet& conditions,
                    std::size_t passes, Runtime& runtime,
                    const std::function<void(const MatchedBlock&, unsigned worker)>& visit) {
  // With ItemRows' spare words, a block fills a whole number of vectors.
  constexpr std::size_t kBlockRows = 254 * kWordBits;
  const std::vector<RowRun> runs = runs_of(tables);
  std::vector<std::pair<const RowRun*, RowSpan>> blocks;
  std::size_t n_rows = 0;
  for (const RowRun& run : runs) {
    const RowSpan rows = run.rows();
    for (std::size_t first = 0; first < rows.size; first += kBlockRows) {
      blocks.emplace_back(&run, rows.part(first, kBlockRows));
    }
    n_rows += rows.size;
  }
  std::vector<std::vector<Item>> items_by_column(tables.front().columns.size());
  for (Item item = 0; item < conditions.size(); ++item) {
    items_by_column[conditions[item].column].push_back(item);
  }

  std::vector<BlockMatcher> matchers(runtime.threads());
  const std::size_t cost = n_rows * items_by_column.size() + passes * RowSet::words_for(n_rows) / 8;
  runtime.begin_stage("Matching rules", blocks.size());
  runtime.for_each(blocks.size(), static_cast<double>(cost), [&](std::size_t b, unsigned worker) {
    const auto& [run, rows] = blocks[b];
    visit({rows, matchers[worker].match(*run, rows, conditions, items_by_column)}, worker);
    runtime.advance(1);
  });
}

}  // namespace druid
