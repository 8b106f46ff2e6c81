// The two ways to shorten a rule. `worth` maps a Coverage to anything that has `>`.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/leave_one_out.h"
#include "learn/condition_test.h"
#include "learn/training_set.h"

namespace druid::learn {

// Keeps the shortest leading conditions that are worth most on `rows`.
template <typename Worth>
void cut_tail(Rule& rule, const TrainingSet& data, RowSet rows, const double* weights,
              Worth worth) {
  std::size_t length = 0;
  decltype(worth(Coverage())) best{};
  for (std::size_t t = 0; t < rule.body.size(); ++t) {
    rows &= data.rows_of(rule.body[t]);
    const auto value = worth(data.measure(rows, rule.label, weights));
    if (t > 0 && !(value > best)) continue;
    best = value;
    length = t + 1;
  }
  rule.body.resize(length);
}

// Drops the condition whose loss leaves the best rule, for as long as that rule is no worse or, if
// it `prunes`, the condition fails a ConditionTest. Of equal conditions the last goes first.
// Returns what the rule then covers among `rows`.
template <typename Worth>
Coverage drop_conditions(Rule& rule, const TrainingSet& data, const RowSet& rows, Worth worth,
                         bool prunes = false) {
  std::vector<RowSet> passing;
  for (const Condition& condition : rule.body) passing.push_back(data.rows_of(condition));
  LeaveOneOut conditions;
  for (std::size_t changed = 0;;) {
    const std::size_t n = passing.size();
    conditions.assign(
        rows, n, [&](std::size_t t) -> const RowSet& { return passing[t]; }, changed);
    const Coverage whole = data.measure(conditions.with_all(), rule.label);
    const auto worth_of_whole = worth(whole);
    auto best = worth_of_whole;
    changed = n;
    conditions.for_each_without([&](std::size_t t, const RowSet& without) {
      const Coverage wider = data.measure(without, rule.label);
      const auto value = worth(wider);
      const bool may_go =
          !(worth_of_whole > value) || !ConditionTest(prunes, wider.cases).passes(whole, wider);
      if (may_go && (changed == n || value > best)) {
        best = value;
        changed = t;
      }
    });
    if (changed == n) return whole;
    rule.body.erase(rule.body.begin() + static_cast<std::ptrdiff_t>(changed));
    passing.erase(passing.begin() + static_cast<std::ptrdiff_t>(changed));
  }
}

}  // namespace druid::learn
