// Whether rules overlap or leave gaps, over every combination of their columns' values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/matching.h"

namespace druid::learn {

enum class Verdict : std::uint8_t { kHolds, kFails, kUnknown };

struct SpaceCheck {
  Verdict verdict = Verdict::kHolds;
  // If it fails: for each column, the row of the table that holds the counter-example's value.
  std::vector<std::size_t> example;
};

// Whether the rules are `exclusive`, or else exhaustive. Each column of their table lists the
// values that the column can take; its rows mean nothing. `budget` bounds the number of comparisons
// between a rule and a value.
SpaceCheck check_space(const CompiledRules& rules, bool exclusive, double budget, Runtime& runtime);

}  // namespace druid::learn
