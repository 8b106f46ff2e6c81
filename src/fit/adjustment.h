// Additive models of an outcome, and of the population, on the other columns.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fit/model.h"

namespace druid::fit {

enum class Use : std::uint8_t {
  kUnused,  // It is constant, or may not stand in a body.
  kAdjusted,
  kSeparates,  // It decides the population, so nothing could be compared given it.
  kNoRoom,     // The rows are too few for so many columns.
};

// Keeps the coefficients finite, and changes no others in their leading digits.
constexpr double kAdjustmentRidge = 1e-5;

struct Adjustment {
  Model outcome;     // Without the population.
  Model population;  // With the same terms.
  Model full;        // Of the outcome, with the first population as its first term.
  std::vector<std::uint32_t> term_columns;
  std::vector<Use> uses;
};

// Labels get a feature each. Numbers get a straight line, and steps where either model needs them.
Adjustment adjust(const Dataset& data, Loss loss, Runtime& runtime);

// How much of the gap in the outcome between the populations each column accounts for, on the scale
// of the link.
std::vector<double> contributions(const Adjustment& adjustment, const Model& full);

// What a condition adds to a row's two scores, the outcome's and the population's, in sixteenths on
// the scale of the link. A column's conditions exclude each other.
struct ScoreRule {
  Condition condition;
  std::array<int, 2> points{};
};
// The adjustment in a form that a database can apply to other rows.
std::vector<ScoreRule> score_rules(const Adjustment& adjustment, const Model& full);

}  // namespace druid::fit
