#pragma once

#include <vector>

#include "mine/given_rules.h"

namespace druid {

// Drops needless conditions from the rules, one at a time. A condition is needless if
// its p-value, as in p_body, is at least exp(log_alpha), and the rule without it favours the same
// population with a p-value that is no larger. The one that leaves the best p-value goes first.
void drop_needless_conditions(const CompiledRules& compiled, std::vector<GivenRule>& rules,
                              double log_alpha, Runtime& runtime);

}  // namespace druid
