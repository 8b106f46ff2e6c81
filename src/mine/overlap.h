#pragma once

#include <vector>

#include "core/matching.h"

namespace druid {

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
