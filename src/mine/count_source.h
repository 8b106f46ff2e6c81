#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/item_rows.h"

namespace druid {

class Lattice;
using BodyId = std::uint32_t;

// Answers one thread's questions during one pass over the lattice. It is quickest when asked about
// a body just after that body's parent or sibling.
class BodyCounter {
 public:
  virtual ~BodyCounter() = default;

  // For each item, the rows that satisfy it and the body, which has `length` > 0 conditions.
  virtual void count(BodyId body, std::size_t length, const Item* items, std::size_t n_items,
                     Counts* out) = 0;

  // A hint: the n_bodies - 1 descendants of this body come next, and only `heads` will be counted.
  virtual void expect_branch(BodyId /*body*/, std::size_t /*length*/, std::size_t /*n_bodies*/,
                             const std::vector<Item>& /*heads*/) {}
};

// All that the search asks of the data. It needs only counts, so the rows can be anywhere.
class CountSource {
 public:
  virtual ~CountSource() = default;

  // The distinct rows of the two populations, added up, where values that are not items are alike.
  virtual double distinct_rows() = 0;
  // An upper bound on that, which costs nothing.
  virtual double most_distinct_rows() const = 0;

  // Called on the host's thread before each pass, which may ask about any body in the lattice.
  // `n_bodies` is how large the lattice may be after the pass.
  virtual void prepare(const Lattice& lattice, double n_bodies) = 0;
  virtual std::unique_ptr<BodyCounter> counter(const Lattice& lattice) const = 0;
  // About what it costs to count one item.
  virtual double nanoseconds_per_count() const = 0;
};

}  // namespace druid
