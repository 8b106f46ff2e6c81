#include "mine/item_sieve.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/transpose.h"
#include "core/unfilled_array.h"

namespace druid {
namespace {

constexpr std::size_t kTileWords = 32;

// Lists sets of a tile's rows by where their vectors start. It goes by bytes, since a loop over
// each word's bits would end at a branch that cannot be predicted.
class RowLists {
 public:
  explicit RowLists(std::size_t n_lists)
      : listed_(n_lists * (kTileWords * kWordBits + kRowsAddedAtOnce)) {
    for (std::size_t byte = 0; byte < sizes_.size(); ++byte) {
      for (Word rest = byte; rest != 0; rest &= rest - 1) {
        starts_[byte].rows[sizes_[byte]++] = lowest_bit(rest) * kVectorWords;
      }
    }
  }

  void clear() { n_listed_ = 0; }

  // The list is padded with the row after the last.
  WeightedRows append(const Word* words, std::size_t n_words, std::uint64_t weight) {
    std::uint16_t* const start = &listed_[n_listed_];
    std::uint16_t* next = start;
    Eight first{};
    for (std::size_t w = 0; w < n_words; ++w) {
      const Word word = words[w];
#pragma GCC unroll 8
      for (std::size_t bit = 0; bit < kWordBits; bit += 8) {
        const auto byte = static_cast<std::uint8_t>(word >> bit);
        const Eight own = first + starts_[byte].rows;
        std::memcpy(next, &own, sizeof own);
        next += sizes_[byte];
        first += 8 * kVectorWords;
      }
    }
    std::fill_n(next, kRowsAddedAtOnce, first[0]);
    const std::size_t size = round_up(next - start, kRowsAddedAtOnce);
    n_listed_ += size;
    return {nullptr, start, size, weight};
  }

 private:
  using Eight = std::uint16_t __attribute__((vector_size(16)));
  struct Starts {
    Eight rows;
  };

  std::array<Starts, 256> starts_{};
  std::array<std::uint8_t, 256> sizes_{};
  UnfilledArray<std::uint16_t> listed_;
  std::size_t n_listed_ = 0;
};

}  // namespace

// For each item, the weight of the rows so far that lack it. A vector of items has a vector for
// each binary digit, and then one of the items that are out, whose sums have overflowed.
class ItemSieve::Sums {
 public:
  Sums(const Query& query, std::size_t n_items, const std::vector<std::size_t>& places)
      : n_digits_(bit_width(query.most_lacking)),
        start_((std::uint64_t{1} << n_digits_) - 1 - query.most_lacking) {
    const std::size_t n_vectors = divide_up(n_items, kVectorItems);
    words_.resize(n_vectors * (n_digits_ + 1) * kVectorWords);
    open_ = RowSet::all(n_vectors);
    for (std::size_t v = 0; v < n_vectors; ++v) {
      for (std::size_t d = 0; d < n_digits_; ++d) {
        std::fill_n(digits(v) + d * kVectorWords, kVectorWords, -(start_ >> d & 1U));
      }
    }
    for (std::size_t i = n_items; i % kVectorItems != 0; i += kWordBits - i % kWordBits) {
      out_word(i) = ~Word{0} << i % kWordBits;
    }
    // Its own items would keep their vectors open to the end.
    for (const Item item : query.items) {
      out_word(places[item]) |= Word{1} << places[item] % kWordBits;
    }
  }

  bool is_settled() const { return open_.count() == 0; }

  void add(const Tile& tile, std::size_t v, WeightedRows rows) {
    if (!open_.contains(v)) return;
    rows.words = &tile.lacking[v * tile.stride()];
    kernels().add_rows(rows, n_digits_, digits(v));
    if (std::any_of(out(v), out(v) + kVectorWords, [](Word word) { return ~word != 0; })) return;
    open_.erase(v);
  }

  std::size_t count_left() {
    std::size_t n = open_.count() * kVectorItems;
    open_.for_each(
        [&](std::size_t v) { n -= kernels().count_common(out(v), out(v), kVectorWords); });
    return n;
  }
  template <typename Visit>
  void for_each_left(Visit visit) {
    open_.for_each([&](std::size_t v) {
      for (std::size_t w = 0; w < kVectorWords; ++w) {
        for (Word rest = ~out(v)[w]; rest != 0; rest &= rest - 1) {
          const unsigned bit = lowest_bit(rest);
          std::uint64_t sum = 0;
          for (std::size_t d = n_digits_; d-- > 0;) {
            sum = 2 * sum + (digits(v)[d * kVectorWords + w] >> bit & 1U);
          }
          visit(v * kVectorItems + w * kWordBits + bit, sum - start_);
        }
      }
    });
  }

 private:
  Word* digits(std::size_t v) { return &words_[v * (n_digits_ + 1) * kVectorWords]; }
  Word* out(std::size_t v) { return digits(v) + n_digits_ * kVectorWords; }
  Word& out_word(std::size_t place) {
    return out(place / kVectorItems)[place % kVectorItems / kWordBits];
  }

  std::size_t n_digits_;
  std::uint64_t start_;  // Of every sum.
  AlignedWords words_;
  RowSet open_;  // The vectors that have an item left.
};

ItemSieve::ItemSieve(const std::vector<Block>& blocks, double unit, std::vector<Item> items,
                     Runtime& runtime)
    : unit_(unit),
      items_(std::move(items)),
      places_(*std::max_element(items_.begin(), items_.end()) + 1),
      charge_(runtime, bytes(blocks, items_.size())) {
  for (std::size_t place = 0; place < items_.size(); ++place) places_[items_[place]] = place;
  for (const Block& block : blocks) {
    const std::size_t n_words = divide_up(block.items.all().count(), kWordBits);
    const std::size_t size =
        round_up(divide_up(n_words, divide_up(n_words, kTileWords)), kVectorWords);
    for (std::size_t first = 0; first < n_words; first += size) {
      tiles_.push_back({block, first, std::min(size, n_words - first), {}});
    }
  }
  runtime.for_each(tiles_.size(), bytes(blocks, items_.size()),
                   [&](std::size_t t, unsigned /*worker*/) { fill(tiles_[t]); });
}

void ItemSieve::fill(Tile& tile) const {
  tile.lacking.resize(divide_up(items_.size(), kVectorItems) * tile.stride());
  for (std::size_t first = 0; first < items_.size(); first += kWordBits) {
    const std::size_t n = std::min(kWordBits, items_.size() - first);
    Word* out = &tile.lacking[first / kVectorItems * tile.stride()];
    out += first % kVectorItems / kWordBits;
    for (std::size_t w = 0; w < tile.n_words; ++w) {
      BitSquare square{};
      for (std::size_t i = 0; i < n; ++i) {
        square[i] = tile.rows_of(items_[first + i])[w];
      }
      transpose(square, n);
      for (std::size_t r = 0; r < kWordBits; ++r) {
        out[(w * kWordBits + r) * kVectorWords] = ~square[r];
      }
    }
  }
}

double ItemSieve::bytes(const std::vector<Block>& blocks, std::size_t n_items) {
  std::size_t n_rows = 0;
  for (const Block& block : blocks) n_rows += block.items.n_positions();
  return as_double(n_rows * RowSet::words_for(n_items) * sizeof(Word));
}

std::vector<std::vector<ItemSieve::Passed>> ItemSieve::sift(const std::vector<Query>& queries,
                                                            Runtime& runtime) const {
  std::vector<Sums> sums;
  sums.reserve(queries.size());
  for (const Query& query : queries) sums.emplace_back(query, items_.size(), places_);
  RowLists lists(queries.size());
  std::vector<WeightedRows> rows(queries.size());
  AlignedWords room(kTileWords);
  for (const Tile& tile : tiles_) {
    runtime.check();
    lists.clear();
    for (std::size_t q = 0; q < queries.size(); ++q) {
      if (sums[q].is_settled()) continue;
      const Conjunction& items = queries[q].items;
      const Word* common = tile.rows_of(items.at(0));
      for (std::size_t i = 1; i < items.size(); ++i) {
        kernels().intersect(common, tile.rows_of(items[i]), round_up(tile.n_words, kVectorWords),
                            room.data());
        common = room.data();
      }
      rows[q] = lists.append(common, tile.n_words, tile.block.weight);
    }
    // One vector of items at a time stays in the cache, however many there are.
    for (std::size_t v = 0; v * kVectorItems < items_.size(); ++v) {
      for (std::size_t q = 0; q < queries.size(); ++q) sums[q].add(tile, v, rows[q]);
    }
  }
  std::vector<std::vector<Passed>> passed(queries.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    const Query& query = queries[q];
    passed[q].reserve(query.items.size() + sums[q].count_left());
    const auto pass = [&](Item item, std::uint64_t lacking) {
      passed[q].emplace_back(item, as_double(query.weight - lacking) * unit_);
    };
    for (const Item item : query.items) pass(item, 0);
    sums[q].for_each_left(
        [&](std::size_t place, std::uint64_t lacking) { pass(items_[place], lacking); });
  }
  return passed;
}

}  // namespace druid
