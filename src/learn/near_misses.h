#pragma once

#include <cstddef>
#include <vector>

#include "core/unfilled_array.h"
#include "learn/condition_rows.h"

namespace druid::learn {

// What a rule covers among `rows`, and what it would without each of its conditions, as they are
// dropped one by one. Only the rows that fail at most one condition matter, and they are few.
class NearMisses {
 public:
  NearMisses(const ConditionCache& cache, const Rule& rule, const RowSet& rows);

  Coverage whole() const { return whole_; }
  Coverage without(std::size_t t) const { return whole_ + stopped_[t]; }
  void drop(std::size_t t);

 private:
  struct Candidates {
    std::size_t index;
    Word near;    // The rows of this word that have failed one condition at most.
    Word failed;  // Those that have failed any.
  };

  // Counts the rows that only `dropped` kept from mattering, or all of them if it is null.
  void count_rows(const ConditionRows* dropped);
  void list_candidates(const ConditionRows* dropped);
  void sift_candidates(const RowSet& failing);

  const TrainingSet& data_;
  const RowSet& rows_;
  Label label_;
  BodyRows conditions_;
  BodyRows strictest_first_;
  Coverage whole_;
  std::vector<Coverage> stopped_;  // By each condition, and by no other.
  UnfilledArray<Candidates> candidates_;
  std::size_t n_candidates_ = 0;
  SparseRows near_;
};

}  // namespace druid::learn
