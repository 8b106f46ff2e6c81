#include "core/item_rows.h"

#include <algorithm>
#include <array>

#include "core/runtime.h"

namespace druid {

void ItemRows::lay_out(const std::vector<Stretch>& stretches, std::size_t n_items) {
  constexpr std::size_t kSpareWords = 1;  // Kernels::compress writes past the last row.
  std::size_t words = kSpareWords;
  for (const Stretch& stretch : stretches) words += divide_up(stretch.n_rows, kWordBits);
  if (words * kWordBits > std::numeric_limits<std::uint32_t>::max()) throw MemoryLimit();

  all_.reset(words * kWordBits);
  shifts_.assign(n_words(), 0);
  std::size_t word = 0;
  for (const Stretch& stretch : stretches) {
    const std::size_t length = divide_up(stretch.n_rows, kWordBits);
    all_.insert_run(word, stretch.n_rows);
    std::fill_n(shifts_.data() + word, length, stretch.shift);
    word += length;
  }
  entries_.resize(n_items);
}

void ItemRows::intersect(const RowSet& rows, Item item, RowSet& out) const {
  const Entry& entry = entries_[item];
  if (!entry.is_listed()) {
    out.assign_intersection(rows, entry.marked);
    return;
  }
  out.reset(n_positions());
  for (const std::uint32_t row : entry.listed) {
    if (rows.contains(row)) out.insert(row);
  }
}

void ItemRows::count(const RowSet& rows, const Item* items, std::size_t n_items,
                     Counts* out) const {
  constexpr std::size_t kBatch = 64;
  std::array<const Word*, kBatch> sets;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t i = 0; i < n_items;) {
    std::size_t n_sets = 0;
    for (; n_sets < kBatch && i + n_sets < n_items; ++n_sets) {
      const Entry& entry = entries_[items[i + n_sets]];
      if (entry.is_listed()) break;
      sets[n_sets] = entry.marked.words();
    }
    if (n_sets > 0) {
      kernels().count_weighted(rows.words(), shifts_.data(), n_words(), sets.data(), n_sets,
                               out + i);
      i += n_sets;
      continue;
    }
    Counts total;
    for (const std::uint32_t row : entries_[items[i]].listed) {
      total.packed += static_cast<Word>(rows.contains(row)) << shifts_[row / kWordBits];
    }
    out[i++] = total;
  }
}

Counts ItemRows::count(const RowSet& rows) const {
  const Word* set = rows.words();
  Counts total;
  kernels().count_weighted(set, shifts_.data(), n_words(), &set, 1, &total);
  return total;
}

void ItemRows::assign_subset(const ItemRows& source, const RowSet& rows,
                             const std::vector<Item>& items) {
  const std::size_t words = source.n_words();
  const Word* mask = rows.words();
  std::vector<std::uint32_t> starts(words + 1);
  std::vector<Stretch> stretches;
  std::size_t position = 0;
  for (std::size_t w = 0; w < words; ++w) {
    const auto shift = static_cast<unsigned>(source.shifts_[w]);
    if (stretches.empty() || stretches.back().shift != shift) {
      stretches.push_back({0, shift});
      position = round_up(position, kWordBits);
    }
    const unsigned kept = bit_count(mask[w]);
    starts[w] = static_cast<std::uint32_t>(position);
    stretches.back().n_rows += kept;
    position += kept;
  }
  starts[words] = static_cast<std::uint32_t>(position);
  lay_out(stretches, source.entries_.size());

  std::vector<const Word*> sets;
  std::vector<Word*> compressed;
  sets.reserve(items.size());
  compressed.reserve(items.size());
  for (const Item item : items) {
    const Entry& from = source.entries_[item];
    Entry& to = entries_[item];
    if (!from.is_listed()) {
      to.marked.reset(n_positions());
      sets.push_back(from.marked.words());
      compressed.push_back(to.marked.words());
      continue;
    }
    to.listed.clear();
    for (const std::uint32_t row : from.listed) {
      if (!rows.contains(row)) continue;
      const Word earlier = mask[row / kWordBits] & ((Word{1} << row % kWordBits) - 1);
      to.listed.push_back(starts[row / kWordBits] + bit_count(earlier));
    }
  }
  kernels().compress(sets.data(), sets.size(), {mask, starts.data(), words}, compressed.data());
}

}  // namespace druid
