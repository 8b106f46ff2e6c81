#include "mine/item_sieve.h"

#include <algorithm>
#include <utility>

#include "core/transpose.h"

namespace druid {
namespace {

AlignedWords items_by_row(const ItemRows& items, std::size_t n_items, Runtime& runtime) {
  const std::size_t row_words = RowSet::words_for(n_items);
  AlignedWords by_row(items.n_positions() * row_words);
  for (std::size_t first = 0; first < n_items; first += kWordBits) {
    for (std::size_t w = 0; w < items.n_words(); ++w) {
      BitSquare square{};
      const std::size_t n = std::min(kWordBits, n_items - first);
      for (Item i = 0; i < n; ++i) square[i] = items.entry(first + i).marked.words()[w];
      transpose(square, n);
      for (std::size_t r = 0; r < kWordBits; ++r) {
        by_row[(w * kWordBits + r) * row_words + first / kWordBits] = square[r];
      }
    }
    runtime.check();
  }
  return by_row;
}

}  // namespace

ItemSieve::ItemSieve(std::vector<Block> blocks, std::size_t n_items, Runtime& runtime)
    : blocks_(std::move(blocks)),
      row_words_(RowSet::words_for(n_items)),
      charge_(runtime, bytes(blocks_, n_items)),
      picked_(blocks_.size()),
      no_items_(row_words_),
      sums_(kWordBits * kVectorWords),
      passed_(n_items) {
  for (const Block& block : blocks_) by_row_.push_back(items_by_row(block.items, n_items, runtime));
}

double ItemSieve::bytes(const std::vector<Block>& blocks, std::size_t n_items) {
  std::size_t n_rows = 0;
  for (const Block& block : blocks) n_rows += block.items.n_positions();
  return as_double(n_rows * (RowSet::words_for(n_items) * sizeof(Word) + sizeof(Word*)));
}

std::size_t ItemSieve::cost(std::size_t n_rows, std::size_t n_blocks, std::size_t n_items) {
  constexpr std::size_t kRowsPerBlock = 64;
  constexpr std::size_t kSlowerThanCounting = 2;
  return (n_rows + n_blocks * kRowsPerBlock) * RowSet::words_for(n_items) * kSlowerThanCounting;
}

const RowSet& ItemSieve::sift(std::uint64_t least) {
  std::uint64_t most = least;
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    std::vector<const Word*>& picked = picked_[b];
    picked.resize(blocks_[b].rows.count());
    blocks_[b].rows.for_each([next = picked.data(), rows = by_row_[b].data(), width = row_words_](
                                 std::size_t row) mutable { *next++ = rows + row * width; });
    most += picked.size() * blocks_[b].weight;
    picked.resize(round_up(picked.size(), kRowsAddedAtOnce), no_items_.data());
  }
  // The sums start `least` short of a power of two that none can reach alone.
  const std::size_t top = bit_width(most);
  const std::uint64_t start = (std::uint64_t{1} << top) - least;
  for (std::size_t word = 0; word < row_words_; word += kVectorWords) {
    for (std::size_t d = 0; d <= top; ++d) {
      std::fill_n(&sums_[d * kVectorWords], kVectorWords, -(start >> d & 1U));
    }
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      kernels().add_rows({picked_[b].data(), picked_[b].size(), word, blocks_[b].weight}, top + 1,
                         sums_.data());
    }
    std::copy_n(&sums_[top * kVectorWords], kVectorWords, passed_.words() + word);
  }
  return passed_;
}

}  // namespace druid
