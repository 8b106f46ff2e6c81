#pragma once

#include <vector>

#include "learn/training_set.h"

namespace druid::learn {

struct Tree {
  std::vector<Rule> leaves;  // The path to each leaf that has a row's worth of weight.
  std::vector<Row> rows;     // Every row once, in order of the first leaf that it reaches.
};

// Grows C4.5's unpruned tree.
Tree grow_tree(const TrainingSet& data, double min_cases, Runtime& runtime);

}  // namespace druid::learn
