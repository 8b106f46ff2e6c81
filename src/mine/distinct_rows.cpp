#include <algorithm>
#include <utility>

#include "core/dictionary.h"
#include "mine/packing.h"

namespace druid {
namespace {

// Where each column's code lies in a row's key. The key's lowest bit is the population. It is put
// together in half words, of which a vector holds twice as many.
struct KeyLayout {
  struct Field {
    std::size_t half;
    unsigned shift;
  };

  explicit KeyLayout(const ItemCodes& codes) {
    std::size_t half = 0;
    unsigned used = 1;
    for (const ItemCodes::Column& column : codes.columns()) {
      unsigned bits = 1;
      while (column.items.size() >> bits != 0) ++bits;
      if (used + bits > kWordBits / 2) {
        ++half;
        used = 0;
      }
      fields.push_back({half, used});
      used += bits;
    }
    width = half / 2 + 1;
    n_bits = half * kWordBits / 2 + used;
  }

  std::size_t width = 0;  // In words.
  std::size_t n_bits = 0;
  std::vector<Field> fields;
};

// Compilers vectorise a loop whose length they know.
constexpr std::size_t kUnit = 32;

void add_field(const CodeBuffer& codes, std::size_t n, unsigned shift,
               std::uint32_t* __restrict keys) {
  for (std::size_t unit = 0; unit < n / kUnit; ++unit) {
    for (std::size_t i = 0; i < kUnit; ++i)
      keys[unit * kUnit + i] |= codes[unit * kUnit + i] << shift;
  }
}

// Distinct keys, each with one row that has it and the total frequency of all such rows.
class alignas(64) RowTally {
 public:
  struct Row {
    std::uint32_t part;
    std::uint32_t row;
    std::uint64_t frequency;
  };

  explicit RowTally(const KeyLayout& layout) : layout_(&layout), keys_(layout.width) {
    constexpr std::size_t kShortBits = 12;
    if (layout.n_bits <= kShortBits) short_ids_.assign(std::size_t{1} << layout.n_bits, kUnseen);
  }

  void add_rows(const ItemCodes& codes, std::uint32_t t, RowSpan rows) {
    const Part& part = codes.parts()[t];
    const std::size_t width = layout_->width;
    const std::size_t stride = round_up(rows.size, kUnit);
    halves_.clear();
    halves_.resize(stride * 2 * width);
    CodeBuffer buffer{};
    if (part.is_mixed) {
      for (std::size_t i = 0; i < rows.size; ++i) buffer[i] = part.population(rows.first + i);
    } else {
      buffer.fill(part.population(0));
    }
    add_field(buffer, stride, 0, halves_.data());
    for (std::size_t c = 0; c < codes.columns().size(); ++c) {
      codes.read(codes.columns()[c], part, rows, buffer);
      const KeyLayout::Field field = layout_->fields[c];
      add_field(buffer, stride, field.shift, &halves_[field.half * stride]);
    }
    const auto word = [halves = halves_.data(), stride](std::size_t i, std::size_t w) {
      return halves[2 * w * stride + i] | Word{halves[(2 * w + 1) * stride + i]} << kWordBits / 2;
    };
    const auto add_each = [&](auto id_of) {
      for (std::size_t i = 0; i < rows.size; ++i) {
        const auto row = static_cast<std::uint32_t>(rows.first + i);
        add(id_of(i), {t, row, part.frequency(row)});
      }
    };
    if (!short_ids_.empty()) {
      add_each([&, keys = halves_.data(), ids = short_ids_.data()](std::size_t i) {
        std::uint32_t& id = ids[keys[i]];
        return id != kUnseen ? id : id = keys_.id(keys[i]);
      });
    } else if (width == 1) {
      add_each([&](std::size_t i) { return keys_.id(word(i, 0)); });
    } else {
      std::vector<Word> key(width);
      add_each([&](std::size_t i) {
        for (std::size_t w = 0; w < width; ++w) key[w] = word(i, w);
        return keys_.id(key.data());
      });
    }
  }

  // Moves the frequencies of the keys that both have to this tally, and leaves 0 in the other.
  void take_shared(RowTally& other, Runtime& runtime) {
    runtime.for_range(0, other.rows_.size(), 30, [&](std::size_t id) {
      std::uint64_t& frequency = other.rows_[id].frequency;
      if (frequency == 0) return;
      if (const auto own = keys_.find(other.keys_.key(id))) {
        rows_[*own].frequency += std::exchange(frequency, 0);
      }
    });
  }

  const std::vector<Row>& rows() const { return rows_; }

 private:
  static constexpr std::uint32_t kUnseen = ~std::uint32_t{0};

  void add(std::uint32_t id, Row row) {
    if (id == rows_.size()) {
      rows_.push_back(row);
    } else {
      rows_[id].frequency += row.frequency;
    }
  }

  const KeyLayout* layout_;
  Dictionary keys_;
  std::vector<std::uint32_t> short_ids_;  // By key, if keys are short. It spares the hashing.
  std::vector<Row> rows_;
  std::vector<std::uint32_t> halves_;  // Of the keys of a block of rows, one half after another.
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
  for (auto tally = tallies.begin(); tally != tallies.end(); ++tally) {
    std::for_each(tally + 1, tallies.end(),
                  [&](RowTally& later) { tally->take_shared(later, runtime); });
  }

  std::vector<RunBuilder> builders(codes.parts().begin(), codes.parts().end());
  DistinctRows distinct;
  for (const RowTally& tally : tallies) {
    for (const RowTally::Row& row : tally.rows()) {
      builders[row.part].add(row.row, row.frequency);
      distinct.count += row.frequency > 0 ? 1 : 0;
    }
  }
  for (RunBuilder& builder : builders) builder.move_runs_to(distinct.runs);
  return distinct;
}

}  // namespace druid
