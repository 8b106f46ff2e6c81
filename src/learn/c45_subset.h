#pragma once

#include <vector>

#include "learn/condition_rows.h"
#include "learn/random.h"

namespace druid::learn {

// The subset of one class's rules with the shortest description, in their order. Every subset of a
// few rules is tried; among more, it is the best end of several descents from random subsets.
std::vector<Rule> choose_subset(const ConditionCache& cache, const std::vector<Rule>& rules,
                                Random random, Runtime& runtime);

}  // namespace druid::learn
