#include "core/matching.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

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

// One column's items. Their bounds, or `edges`, cut the levels into spans whose rows are alike.
struct ColumnItems {
  std::vector<Item> items;
  std::vector<Level> edges;
  std::vector<std::vector<std::uint32_t>> slot_spans;  // For each part.

  std::uint32_t span_of(Level level) const {
    return std::upper_bound(edges.begin(), edges.end(), level) - edges.begin();
  }
};

std::map<std::uint32_t, ColumnItems> items_by_column(const CompiledRules& compiled) {
  std::map<std::uint32_t, ColumnItems> columns;
  for (Item item = 0; item < compiled.conditions.size(); ++item) {
    const Condition& condition = compiled.conditions[item];
    ColumnItems& column = columns[condition.column];
    column.items.push_back(item);
    column.edges.insert(column.edges.end(), condition.bounds.begin(), condition.bounds.end());
  }
  for (auto& [c, column] : columns) {
    std::sort(column.edges.begin(), column.edges.end());
    column.edges.erase(std::unique(column.edges.begin(), column.edges.end()), column.edges.end());
    for (const Part& part : compiled.parts) {
      column.slot_spans.push_back(part.table.columns[c].slot_levels);
      for (std::uint32_t& level : column.slot_spans.back()) level = column.span_of(level);
    }
  }
  return columns;
}

// Finds the rows of each item in one block after another.
class BlockMatcher {
 public:
  const ItemRows& match(const RowRun& run, RowSpan rows, const CompiledRules& compiled,
                        const std::map<std::uint32_t, ColumnItems>& columns) {
    items_.lay_out({{rows.size, run.shift}}, compiled.conditions.size());
    spans_.resize(rows.size);
    for (const auto& [c, column] : columns) {
      const std::size_t part = run.part - compiled.parts.data();
      run.part->table.columns[c].read_as(rows, column.slot_spans[part].data(), spans_.data());
      find_rows_below(column.edges.size());
      for (const Item item : column.items) {
        RowSet& marked = items_.entry(item).marked;
        marked.reset(items_.n_positions());
        // The sets are nested, so toggling each bound's set leaves the rows between the bounds.
        for (const Level bound : compiled.conditions[item].bounds) {
          marked ^= below_[column.span_of(bound) - 1];
        }
      }
    }
    return items_;
  }

 private:
  void find_rows_below(std::size_t n_edges) {
    below_.resize(std::max(below_.size(), n_edges + 1));
    words_.resize(n_edges + 1);
    for (std::size_t edge = 0; edge <= n_edges; ++edge) {
      below_[edge].reset(items_.n_positions());
      words_[edge] = below_[edge].words();
    }
    kernels().mark_codes(spans_.data(), spans_.size(), {words_.data(), words_.size(), 0});
    for (std::size_t edge = 1; edge < n_edges; ++edge) below_[edge] |= below_[edge - 1];
  }

  ItemRows items_;
  std::vector<std::uint32_t> spans_;
  std::vector<RowSet> below_;
  std::vector<Word*> words_;  // Of those sets.
};

}  // namespace

void Conjunctions::add(const std::vector<Condition>& terms) {
  std::vector<Condition> merged;
  for (const Condition& term : terms) {
    const auto same = std::find_if(merged.begin(), merged.end(),
                                   [&](const Condition& own) { return own.column == term.column; });
    if (same == merged.end()) {
      merged.push_back(term);
    } else {
      same->bounds = common_bounds(same->bounds, term.bounds);
    }
  }
  Conjunction& rule = rules.emplace_back();
  for (const Condition& condition : merged) {
    const auto [place, is_new] = items_.try_emplace(condition, conditions.size());
    if (is_new) conditions.push_back(condition);
    rule.push_back(place->second);
  }
}

void MatchedBlock::match(const Conjunction& rule, RowSet& out) const {
  out = items.all();
  for (const Item item : rule) out &= items.entry(item).marked;
}

void for_each_block(const CompiledRules& compiled, std::size_t passes, Runtime& runtime,
                    const std::function<void(const MatchedBlock&, unsigned worker)>& visit) {
  // With ItemRows' spare word, a block fills a whole number of vectors.
  constexpr std::size_t kBlockRows = 255 * kWordBits;
  const std::vector<RowRun> runs = runs_of(compiled.parts);
  std::vector<std::pair<const RowRun*, RowSpan>> blocks;
  std::size_t n_rows = 0;
  for (const RowRun& run : runs) {
    const RowSpan rows = run.rows();
    for (std::size_t first = 0; first < rows.size; first += kBlockRows) {
      blocks.emplace_back(&run, rows.part(first, kBlockRows));
    }
    n_rows += rows.size;
  }
  const std::map<std::uint32_t, ColumnItems> columns = items_by_column(compiled);
  std::vector<BlockMatcher> matchers(runtime.threads());
  const std::size_t cost = n_rows * columns.size() + passes * RowSet::words_for(n_rows) / 8;
  runtime.begin_stage("Matching rules", blocks.size());
  runtime.for_each(blocks.size(), as_double(cost), [&](std::size_t b, unsigned worker) {
    const auto& [run, rows] = blocks[b];
    visit({rows, run->shift, matchers[worker].match(*run, rows, compiled, columns)}, worker);
    runtime.advance(1);
  });
}

std::vector<int> list_rows(const CompiledRules& compiled, Runtime& runtime,
                           const std::function<int*(std::size_t)>& allocate) {
  const std::size_t n_rules = compiled.rules.size();
  // By a block's first row: how many rows each rule has there, and then where they go.
  std::map<std::size_t, std::vector<std::size_t>> places;
  std::mutex adding;
  for_each_block(compiled, 4 * n_rules, runtime, [&](const MatchedBlock& block, unsigned) {
    std::vector<std::size_t> sizes;
    RowSet matched;
    for (const Conjunction& rule : compiled.rules) {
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
    if (n_cells > std::size_t{std::numeric_limits<int>::max()}) throw MemoryLimit();
    starts.push_back(static_cast<int>(n_cells));
  }
  runtime.require(as_double(n_cells * (sizeof(int) + sizeof(double))));
  int* const cells = allocate(n_cells);
  for_each_block(compiled, 16 * n_rules, runtime, [&](const MatchedBlock& block, unsigned) {
    RowSet matched;
    const std::vector<std::size_t>& own = places.at(block.rows.first);
    for (std::size_t r = 0; r < n_rules; ++r) {
      int* next = cells + own[r];
      block.match(compiled.rules[r], matched);
      matched.for_each([&](std::size_t i) { *next++ = static_cast<int>(block.rows.first + i); });
    }
  });
  return starts;
}

}  // namespace druid
