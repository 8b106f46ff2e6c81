#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/runtime.h"
#include "mine/lattice.h"

namespace druid {

// Answers quickly which bodies lie inside which. It is built once, for all heads.
class BodyIndex {
 public:
  BodyIndex(const Vocabulary& vocabulary, const Lattice& lattice, Runtime& runtime);

  // One bit for each item, which rare items share if there are more than 64. A body can contain
  // another only if its bits do.
  Word signature(BodyId body) const { return signatures_[body]; }
  // Whether having this body's bits proves that another contains it.
  bool is_decisive(BodyId body) const { return (signatures_[body] & shared_bits_) == 0; }
  // Given that the outer body has the inner one's bits.
  bool contains(BodyId outer, BodyId inner) const {
    return is_decisive(inner) || has_items(outer, inner);
  }

  // Fills the front of `out` with the body and then its proper subsets, and returns their number.
  std::size_t subsets(BodyId body, std::vector<BodyId>& out) const;

 private:
  bool has_items(BodyId outer, BodyId inner) const;
  void index_body(BodyId body, std::size_t length);

  const Lattice& lattice_;
  std::size_t n_rare_ = 0;
  std::size_t n_shared_ = 0;
  Word shared_bits_ = 0;
  std::size_t stride_;
  ScopedCharge charge_;
  // Left unfilled at first, so that the threads share the cost of touching the memory.
  std::unique_ptr<Word[]> signatures_;  // NOLINT(modernize-avoid-c-arrays)
  // For each body, itself without its first item, without its second, and so on.
  std::unique_ptr<BodyId[]> shorter_;  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace druid
