#pragma once

#include <cstddef>
#include <vector>

#include "core/row_set.h"
#include "core/runtime.h"
#include "core/unfilled_array.h"
#include "mine/lattice.h"

namespace druid {

// Answers quickly which bodies lie inside which. It is built once, for all heads.
class BodyIndex {
 public:
  // Room that is written often, so two threads' must not share a cache line.
  using Subsets = std::vector<BodyId, VectorAlignedAllocator<BodyId>>;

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

  // Calls visit(subset) for the body's proper subsets until it returns true, and says if it did.
  template <typename Visit>
  bool find_subset(BodyId body, Subsets& scratch, Visit visit) const;

 private:
  // Where `shorter_` has each body without the item at one place. The later places are kept apart,
  // since few bodies are that long.
  struct Place {
    std::size_t start;  // For body 0, were it long enough. It may have wrapped around.
    std::size_t stride;

    std::size_t of(BodyId body) const { return start + body * stride; }
  };

  std::size_t lay_out();
  bool has_items(BodyId outer, BodyId inner) const;
  void index_body(BodyId body, std::size_t length);

  const Lattice& lattice_;
  std::size_t n_rare_ = 0;
  std::size_t n_shared_ = 0;
  Word shared_bits_ = 0;
  std::vector<Place> places_;
  std::size_t n_shorter_;
  ScopedCharge charge_;
  UnfilledArray<Word> signatures_;
  // For each body, itself without its first item, without its second, and so on.
  UnfilledArray<BodyId> shorter_;
};

// Items are dropped from the last to the first, so those still to go keep their places.
template <typename Visit>
bool BodyIndex::find_subset(BodyId body, Subsets& scratch, Visit visit) const {
  const std::size_t length = lattice_.length(body);
  if (scratch.size() >> length == 0) scratch.resize(std::size_t{1} << length);
  BodyId* found = scratch.data();
  found[0] = body;
  for (std::size_t place = length, n = 1; place-- > 0; n *= 2) {
    const BodyId* shorter = &shorter_[0];
    const Place without = places_[place];
    for (std::size_t i = 0; i < n; ++i) {
      found[n + i] = shorter[without.of(found[i])];
      if (visit(found[n + i])) return true;
    }
  }
  return false;
}

}  // namespace druid
