#pragma once

#include <vector>

#include "learn/random.h"
#include "learn/training_set.h"

namespace druid::learn {

// The subset of one class's rules with the shortest description, in their order. Every subset of a
// few rules is tried; among more, it is the best end of several descents from random subsets.
std::vector<Rule> choose_subset(const TrainingSet& data, const std::vector<Rule>& rules,
                                Random random, Runtime& runtime);

}  // namespace druid::learn
