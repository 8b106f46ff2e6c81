// Tests findings on rows that the search never saw.
#pragma once

#include <vector>

#include "fit/differences.h"

namespace druid::fit {

// `data` has two logical columns for each finding: its body, and its head. Returns those that are
// significant alone and given the ones before them, allowing for their number.
std::vector<Difference> confirm(const Dataset& data, const std::vector<bool>& separates,
                                double alpha, Runtime& runtime);

}  // namespace druid::fit
