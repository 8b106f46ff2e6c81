// The two steps of distinct_rules() that need the rows.
#pragma once

#include <vector>

#include "mine/given_rules.h"

namespace druid {

// Drops needless conditions from the rules, one at a time. A condition is needless if
// its p-value, as in p_body, is at least exp(log_alpha), and the rule without it favours the same
// population with a p-value that is no larger. The one that leaves the best p-value goes first.
void drop_needless_conditions(const CompiledRules& compiled, std::vector<GivenRule>& rules,
                              double log_alpha, Runtime& runtime);

struct Fold {
  std::size_t into = 0;  // The rule itself, if it is kept.
  bool is_narrower = false;
};

// Takes the rules in order. Each is folded into the first kept rule with which it shares `overlap`
// of the rows in either or, if their `heads` are equal, of its own rows. Otherwise it is kept. Rows
// are weighted so that the populations, of these `sizes`, count alike.
std::vector<Fold> fold_overlaps(const CompiledRules& hits, const std::vector<int>& heads,
                                Counts sizes, double overlap, Runtime& runtime);

}  // namespace druid
