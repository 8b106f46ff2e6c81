#include "mine/body_index.h"

#include <algorithm>

namespace druid {

BodyIndex::BodyIndex(const Vocabulary& vocabulary, const Lattice& lattice, Runtime& runtime)
    : lattice_(lattice),
      n_shorter_(lay_out()),
      charge_(runtime, as_double(n_shorter_ * sizeof(BodyId))),
      signatures_(lattice.size()),
      shorter_(n_shorter_) {
  if (const std::size_t n_items = vocabulary.n_body_items(); n_items > kWordBits) {
    n_shared_ = std::min(kWordBits / 2, n_items - kWordBits);
    n_rare_ = n_items - (kWordBits - n_shared_);
    shared_bits_ = (Word{1} << n_shared_) - 1;
  }
  signatures_[kEmptyBody] = 0;
  for (std::size_t length = 1; length <= lattice.max_length(); ++length) {
    runtime.for_range(lattice.first_of_length(length), lattice.first_of_length(length + 1),
                      as_double(length) * 5,
                      [&](std::size_t body) { index_body(static_cast<BodyId>(body), length); });
  }
}

std::size_t BodyIndex::lay_out() {
  std::size_t size = 0;
  while (places_.size() < lattice_.max_length()) {
    const std::size_t first = lattice_.first_of_length(places_.size() + 1);
    const std::size_t stride =
        std::min<std::size_t>(places_.empty() ? 6 : 2, lattice_.max_length() - places_.size());
    for (std::size_t i = 0; i < stride; ++i) places_.push_back({size + i - first * stride, stride});
    size += (lattice_.size() - first) * stride;
  }
  return size;
}

void BodyIndex::index_body(BodyId body, std::size_t length) {
  const BodyId parent = lattice_[body].parent;
  const Item item = lattice_[body].item;
  const std::size_t bit = item < n_rare_ ? item % n_shared_ : item - n_rare_ + n_shared_;
  signatures_[body] = signatures_[parent] | Word{1} << bit;
  for (std::size_t i = 0; i + 1 < length; ++i) {
    shorter_[places_[i].of(body)] = lattice_.child(shorter_[places_[i].of(parent)], item);
  }
  shorter_[places_[length - 1].of(body)] = parent;
}

bool BodyIndex::has_items(BodyId outer, BodyId inner) const {
  for (; inner != kEmptyBody && outer >= inner; outer = lattice_[outer].parent) {
    if (lattice_[outer].item == lattice_[inner].item) inner = lattice_[inner].parent;
  }
  return inner == kEmptyBody;
}

}  // namespace druid
