#include "mine/packing.h"

namespace druid {
namespace {

void pack_column(const std::vector<RowRun>& runs, const ItemCodes& codes,
                 const ItemCodes::Column& column, Runtime& runtime, ItemRows& packed) {
  // Rows of no item are marked in a spare set, which spares the loop a branch.
  RowSet spare(packed.n_positions());
  std::vector<Word*> marks{spare.words()};
  bool any_listed = false;
  for (const Item item : column.items) {
    ItemRows::Entry& entry = packed.entry(item);
    marks.push_back(entry.is_listed() ? spare.words() : entry.marked.words());
    any_listed = any_listed || entry.is_listed();
  }
  CodeBuffer buffer;
  std::size_t start = 0;
  for (const RowRun& run : runs) {
    for (std::size_t first = 0; first < run.rows().size; first += kReadRows) {
      const RowSpan rows = run.rows().part(first, kReadRows);
      codes.read(column, *run.part, rows, buffer);
      kernels().mark_codes(buffer.data(), rows.size,
                           {marks.data(), marks.size(), (start + first) / kWordBits});
      for (std::size_t i = 0; any_listed && i < rows.size; ++i) {
        if (marks[buffer[i]] != spare.words() || buffer[i] == 0) continue;
        packed.entry(column.items[buffer[i] - 1])
            .listed.push_back(static_cast<std::uint32_t>(start + first + i));
      }
      if (first % (kReadRows * kWordBits) == 0) runtime.check();
    }
    start += round_up(run.rows().size, kWordBits);
  }
}

}  // namespace

ItemCodes::ItemCodes(const std::vector<Part>& parts, const Vocabulary& vocabulary) : parts_(parts) {
  std::vector<std::vector<Item>> items(parts.front().table.columns.size());
  for (Item item = 0; item < vocabulary.size(); ++item)
    items[vocabulary[item].column].push_back(item);
  for (std::uint32_t c = 0; c < items.size(); ++c) {
    if (items[c].empty()) continue;
    Column column{c, std::move(items[c]), {}};
    std::vector<std::uint32_t> level_codes(parts.front().table.columns[c].n_levels + 1);
    for (std::uint32_t i = 0; i < column.items.size(); ++i) {
      level_codes[vocabulary[column.items[i]].level] = i + 1;
    }
    for (const Part& part : parts) {
      column.slot_codes.push_back(part.table.columns[c].slot_levels);
      for (std::uint32_t& code : column.slot_codes.back()) code = level_codes[code];
    }
    columns_.push_back(std::move(column));
  }
}

double pack_rows(const std::vector<RowRun>& runs, const ItemCodes& codes,
                 const Vocabulary& vocabulary, Runtime& runtime, ItemRows& packed) {
  std::vector<ItemRows::Stretch> stretches;
  stretches.reserve(runs.size());
  for (const RowRun& run : runs) stretches.push_back({run.rows().size, run.shift});
  packed = ItemRows();
  packed.lay_out(stretches, vocabulary.size());

  // No column then has more than this many marked items.
  constexpr std::uint64_t kRarestMarked = 512;
  const std::uint64_t total = vocabulary.totals()[0] + vocabulary.totals()[1];
  const auto is_marked = [&](Item item) {
    return (vocabulary[item].rows[0] + vocabulary[item].rows[1]) * kRarestMarked >= total;
  };
  std::size_t bytes = 0;
  for (Item item = 0; item < vocabulary.size(); ++item) {
    bytes += 2 * sizeof(ItemRows::Entry) + (is_marked(item) ? packed.n_words() * sizeof(Word) : 0);
  }
  runtime.charge(as_double(bytes));

  const std::vector<ItemCodes::Column>& columns = codes.columns();
  runtime.begin_stage("Packing rows", columns.size());
  runtime.for_each(columns.size(), as_double(packed.n_positions() * columns.size()),
                   [&](std::size_t c, unsigned /*worker*/) {
                     for (const Item item : columns[c].items) {
                       if (is_marked(item)) packed.entry(item).marked.reset(packed.n_positions());
                     }
                     pack_column(runs, codes, columns[c], runtime, packed);
                     runtime.advance(1);
                   });
  return as_double(bytes);
}

}  // namespace druid
