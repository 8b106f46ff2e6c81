// A few weighted rules whose sum ranks the rows.
#pragma once

#include <cstddef>
#include <vector>

#include "fit/model.h"

namespace druid::fit {

struct WeightedRule {
  std::vector<Condition> body;
  std::size_t output = 0;
  double weight = 0;
};

// On the scale of the link, and in the outcome's own units.
struct Ensemble {
  std::vector<WeightedRule> rules;
  std::vector<double> intercepts;
};

Ensemble fit_ensemble(const Dataset& data, const Target& target, std::size_t most_rules,
                      std::size_t max_length, Runtime& runtime);

}  // namespace druid::fit
