#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/runtime.h"
#include "core/unfilled_array.h"
#include "mine/count_source.h"
#include "mine/vocabulary.h"

namespace druid {

constexpr BodyId kEmptyBody = 0;
constexpr BodyId kNoBody = std::numeric_limits<BodyId>::max();
constexpr BodyId kMostBodies = (BodyId{1} << 31U) - 1;
// A body's subsets are bodies too.
constexpr std::size_t kLongestBody = 32;

// The co-supported bodies, as a tree: a body is its parent plus one item that is greater than all
// of the parent's. Bodies are numbered by length, and siblings are consecutive, in item order.
class Lattice {
 public:
  struct Body {
    Counts support;
    BodyId parent = kNoBody;
    Item item = kNoItem;
    BodyId first_child = 0;
    BodyId n_children = 0;
  };

  // Starts with the empty body alone.
  Lattice(const Vocabulary& vocabulary, Counts min_rows);

  // Adds the bodies that have one more condition than the longest. If that would make more than
  // `most_bodies` in all, it adds none and returns false.
  bool grow(CountSource& source, double most_bodies, Runtime& runtime);
  // Upper and lower bounds on the number of bodies: after one more grow(), and up to `max_length`.
  double most_bodies_after_growth() const;
  double least_bodies(std::size_t max_length, Runtime& runtime) const;
  bool is_complete() const { return is_complete_; }

  std::size_t size() const { return bodies_.size(); }
  const Body& operator[](BodyId body) const { return bodies_[body]; }
  std::size_t max_length() const { return length_starts_.size() - 2; }
  // The first body of a length; one past the longest gives size().
  BodyId first_of_length(std::size_t length) const { return length_starts_[length]; }

  std::size_t length(BodyId body) const {
    std::size_t length = 0;
    for (std::size_t i = 1; i <= max_length(); ++i) length += length_starts_[i] <= body ? 1 : 0;
    return length;
  }

  // Writes a body's items in increasing order, and returns their number.
  std::size_t items(BodyId body, Item* out) const;
  std::vector<Item> items(BodyId body) const {
    std::vector<Item> own(length(body));
    items(body, own.data());
    return own;
  }
  // The child with that item, or kNoBody.
  BodyId child(BodyId body, Item item) const;
  // From items in increasing order; kNoBody if they are not co-supported.
  BodyId find(const Item* items, std::size_t length) const;

 private:
  struct Growth;

  void extend(BodyId body, Growth& growth) const;

  const Vocabulary& vocabulary_;
  Counts min_rows_;
  UnfilledArray<Body> bodies_;
  std::vector<BodyId> length_starts_{0, 1};
  std::uint64_t n_sibling_pairs_ = 0;  // Among the longest bodies.
  bool is_complete_ = false;
};

inline BodyId Lattice::child(BodyId body, Item item) const {
  BodyId low = bodies_[body].first_child;
  BodyId width = bodies_[body].n_children;
  if (width == 0) return kNoBody;
  for (; width > 1; width -= width / 2) {
    low += static_cast<BodyId>(bodies_[low + width / 2].item <= item) * (width / 2);
  }
  return bodies_[low].item == item ? low : kNoBody;
}

inline std::size_t Lattice::items(BodyId body, Item* out) const {
  std::size_t length = 0;
  for (; body != kEmptyBody; body = bodies_[body].parent) out[length++] = bodies_[body].item;
  std::reverse(out, out + length);
  return length;
}

// The number of ways to choose at most `most` of n things.
double count_subsets(std::size_t n, std::size_t most);

}  // namespace druid
