// The two ways to shorten a rule. `worth` maps a Coverage to anything that has `>`.
#pragma once

#include <cstddef>

#include "learn/condition_test.h"
#include "learn/near_misses.h"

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
Coverage drop_conditions(Rule& rule, const ConditionCache& cache, const RowSet& rows, Worth worth,
                         bool prunes = false) {
  NearMisses misses(cache, rule, rows);
  for (;;) {
    const std::size_t n = rule.body.size();
    const Coverage whole = misses.whole();
    const auto worth_of_whole = worth(whole);
    auto best = worth_of_whole;
    std::size_t dropped = n;
    for (std::size_t t = n; t-- > 0;) {
      const Coverage wider = misses.without(t);
      const auto value = worth(wider);
      const bool may_go =
          !(worth_of_whole > value) || !ConditionTest(prunes, wider.cases).passes(whole, wider);
      if (may_go && (dropped == n || value > best)) {
        best = value;
        dropped = t;
      }
    }
    if (dropped == n) return whole;
    rule.body.erase(rule.body.begin() + static_cast<std::ptrdiff_t>(dropped));
    misses.drop(dropped);
  }
}

}  // namespace druid::learn
