#pragma once

#include <vector>

#include "learn/training_set.h"

namespace druid::learn {

// Grows C4.5's unpruned tree, and returns the path to each leaf that has a row's worth of weight.
std::vector<Rule> grow_tree(const TrainingSet& data, double min_cases, Runtime& runtime);

}  // namespace druid::learn
