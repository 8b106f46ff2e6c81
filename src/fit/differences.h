// The few rules that say how populations differ, each given those before it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fit/findings.h"

namespace druid::fit {

struct Difference {
  Rule rule;
  double log_p = 0;           // Of its own counts.
  double log_p_adjusted = 0;  // Given the findings before it, and allowing for the search.
  double log_p_body = NAN;    // Of the weakest condition's effect on the gap.
  bool separates = false;     // Its column was set aside.
  std::size_t n_terms = 0;    // How many of the model's terms it was tested against.
};

enum class Standing : std::uint8_t {
  kNoDifference,
  kAccountedFor,  // It differs alone, but not given the findings.
  kWeak,          // The same, though the findings took less than half of its gain.
  kRemains,       // It still differs given the findings.
  kHidden,        // It differs only given the findings.
  kReported,
};

struct ColumnStanding {
  Standing standing = Standing::kNoDifference;
  std::optional<std::size_t> finding;  // That reports it, or that accounts for most of it.
};

// One term of the model: within a body, the feature that each level of a column has, or 0.
struct ModelTerm {
  std::vector<Condition> body;
  std::uint32_t column = 0;
  std::vector<int> features;
};

struct Differences {
  std::vector<Difference> findings;
  std::vector<ColumnStanding> columns;
  std::vector<ModelTerm> terms;
  Coverage coverage;
};

// The ridge on each of the model's coefficients.
constexpr double kDifferenceRidge = 0.05;

Differences find_differences(const Dataset& data, const FindingOptions& options, Runtime& runtime);

}  // namespace druid::fit
