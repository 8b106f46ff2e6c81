// The rows of conditions and of rules, in forms that skip the words with no rows. That saves most
// when similar rows are neighbours.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "learn/training_set.h"

namespace druid::learn {

struct ConditionRows {
  ConditionRows(const RowSet& passing, const RowSet& all);

  RowSet failing;
  std::size_t n_failing;
  // Of words, not rows: those in which any row passes, and those in which any fails.
  RowSet some_pass;
  RowSet some_fail;
};

using BodyRows = std::vector<std::shared_ptr<const ConditionRows>>;

// The rows that pass every condition.
SparseRows common_rows(const BodyRows& conditions, const RowSet& all);

// Keeps the rows of the conditions that some rules use most, and finds those of any other.
class ConditionCache {
 public:
  ConditionCache(const TrainingSet& data, const std::vector<Rule>& rules, Runtime& runtime);

  const TrainingSet& data() const { return data_; }
  BodyRows rows_of(const Body& body) const;

 private:
  const TrainingSet& data_;
  std::map<Condition, BodyRows::value_type> kept_;
};

}  // namespace druid::learn
