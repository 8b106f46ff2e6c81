#pragma once

#include <vector>

#include "mine/evidence.h"
#include "mine/search.h"

namespace druid {

// Sorts the rules by body, and returns their evidence in that order.
std::vector<RuleEvidence> weigh_found_rules(std::vector<FoundRule>& rules,
                                            const Vocabulary& vocabulary, const Lattice& lattice,
                                            double n_tests, const CountSource& source,
                                            Runtime& runtime);

}  // namespace druid
