// Counting in two halves, for rows that are spread over other machines.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/parts.h"
#include "mine/count_source.h"
#include "mine/vocabulary.h"

namespace druid {

// Bodies of one length, end to end.
struct BodyList {
  std::size_t length = 0;
  std::vector<Item> items;

  std::size_t size() const { return items.size() / length; }
};

// For each body and then each item, the rows of `parts` that satisfy both. These add up over the
// machines.
std::vector<Counts> count_bodies(const BodyList& bodies, const std::vector<Part>& parts,
                                 const Vocabulary& vocabulary, Runtime& runtime);

// Holds no rows. It asks once for each length, for what count_bodies() gives on all the data.
class FedCounts : public CountSource {
 public:
  using Feed = std::function<std::vector<Counts>(const BodyList&)>;

  FedCounts(Feed feed, double distinct_rows, const Vocabulary& vocabulary, Runtime& runtime);

  double distinct_rows() override { return distinct_rows_; }
  double most_distinct_rows() const override { return distinct_rows_; }
  void prepare(const Lattice& lattice, double n_bodies) override;
  std::unique_ptr<BodyCounter> counter(const Lattice& lattice) const override;
  double nanoseconds_per_count() const override { return 1; }

 private:
  class Reader;

  Feed feed_;
  double distinct_rows_;
  std::size_t n_items_;
  Runtime& runtime_;
  std::vector<std::vector<Counts>> by_length_;  // From length 1.
};

}  // namespace druid
