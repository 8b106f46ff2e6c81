#pragma once

#include <cstddef>
#include <vector>

#include "core/encoded_table.h"

namespace druid {

// A level that some population (almost) lacks.
struct LoneLevel {
  Level level = 0;
  std::vector<bool> have;  // Whether each population has over a tenth of its largest share.
};

// A level's *side* is the first population that has it. This gives a column's lone levels, by side
// and then by falling share, if they are on several sides: one may then be another, spelt
// otherwise. Only the commonest of a side can mislead. `rows` has each population's rows at every
// level in turn.
std::vector<LoneLevel> find_lone_levels(const double* rows, Level n_levels,
                                        const std::vector<double>& sizes);

}  // namespace druid
