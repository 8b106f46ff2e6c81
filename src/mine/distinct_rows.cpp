#include <utility>

#include "core/dictionary.h"
#include "mine/packing.h"

namespace druid {
namespace {

// Where each column's code lies in a row's key. The key's lowest bit is the population.
struct KeyLayout {
  struct Field {
    std::size_t word;
    unsigned shift;
  };

  explicit KeyLayout(const ItemCodes& codes) {
    unsigned used = 1;
    for (const ItemCodes::Column& column : codes.columns()) {
      unsigned bits = 1;
      while (column.items.size() >> bits != 0) ++bits;
      if (used + bits > kWordBits) {
        ++width;
        used = 0;
      }
      fields.push_back({width - 1, used});
      used += bits;
    }
  }

  std::size_t width = 1;
  std::vector<Field> fields;
};

// Distinct keys, each with one row that has it and the total frequency of all such rows.
class alignas(64) RowTally {
 public:
  struct Row {
    std::uint32_t part;
    std::uint32_t row;
    std::uint64_t frequency;
  };

  explicit RowTally(const KeyLayout& layout) : layout_(&layout), keys_(layout.width) {}

  void add_rows(const ItemCodes& codes, std::uint32_t t, RowSpan rows) {
    const Part& part = codes.parts()[t];
    const std::size_t width = layout_->width;
    block_.assign(rows.size * width, 0);
    for (std::size_t i = 0; i < rows.size; ++i) block_[i * width] = part.population(rows.first + i);
    CodeBuffer buffer;
    for (std::size_t c = 0; c < codes.columns().size(); ++c) {
      codes.read(codes.columns()[c], part, rows, buffer);
      const KeyLayout::Field field = layout_->fields[c];
      std::uint64_t* words = &block_[field.word];
#pragma GCC unroll 4
      for (std::size_t i = 0; i < rows.size; ++i) {
        words[i * width] |= std::uint64_t{buffer[i]} << field.shift;
      }
    }
    for (std::size_t i = 0; i < rows.size; ++i) {
      const auto row = static_cast<std::uint32_t>(rows.first + i);
      const std::uint32_t id = width == 1 ? keys_.id(block_[i]) : keys_.id(&block_[i * width]);
      add(id, {t, row, part.frequency(row)});
    }
  }

  void absorb(const RowTally& other, Runtime& runtime) {
    for (std::size_t id = 0; id < other.rows_.size(); ++id) {
      add(keys_.id(other.keys_.key(id)), other.rows_[id]);
      if (id % kReadRows == 0) runtime.check();
    }
  }

  const std::vector<Row>& rows() const { return rows_; }

 private:
  void add(std::uint32_t id, Row row) {
    if (id == rows_.size()) {
      rows_.push_back(row);
    } else {
      rows_[id].frequency += row.frequency;
    }
  }

  const KeyLayout* layout_;
  Dictionary keys_;
  std::vector<Row> rows_;
  std::vector<std::uint64_t> block_;
};

}  // namespace

DistinctRows merge_rows(const ItemCodes& codes, Runtime& runtime) {
  constexpr std::size_t kTaskRows = 4 * kReadRows;
  std::vector<std::pair<std::uint32_t, RowSpan>> tasks;
  std::size_t n_rows = 0;
  for (std::uint32_t t = 0; t < codes.parts().size(); ++t) {
    const RowSpan rows = codes.parts()[t].table.rows();
    for (std::size_t first = 0; first < rows.size; first += kTaskRows) {
      tasks.emplace_back(t, rows.part(first, kTaskRows));
    }
    n_rows += rows.size;
  }

  const KeyLayout layout(codes);
  std::vector<RowTally> tallies(runtime.threads(), RowTally(layout));
  runtime.begin_stage("Merging equal rows", tasks.size());
  runtime.for_each(tasks.size(), as_double(n_rows * (codes.columns().size() + 5)),
                   [&](std::size_t task, unsigned worker) {
                     const auto& [part, rows] = tasks[task];
                     for (std::size_t first = 0; first < rows.size; first += kReadRows) {
                       tallies[worker].add_rows(codes, part, rows.part(first, kReadRows));
                     }
                     runtime.advance(1);
                   });
  for (; tallies.size() > 1; tallies.pop_back()) tallies.front().absorb(tallies.back(), runtime);

  std::vector<RunBuilder> builders(codes.parts().begin(), codes.parts().end());
  for (const RowTally::Row& row : tallies.front().rows()) {
    builders[row.part].add(row.row, row.frequency);
  }
  DistinctRows distinct{{}, tallies.front().rows().size()};
  for (RunBuilder& builder : builders) builder.move_runs_to(distinct.runs);
  return distinct;
}

}  // namespace druid
