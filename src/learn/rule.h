#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/encoded_table.h"

namespace druid::learn {

using Row = std::uint32_t;
using Label = std::uint32_t;

// Holds where a column's level is from `low` to below `high`.
struct Test {
  std::uint32_t column = 0;
  Level low = 0;
  Level high = 0;

  auto key() const { return std::tie(column, low, high); }
  bool operator<(const Test& other) const { return key() < other.key(); }
};

using Body = std::vector<Test>;

struct Rule {
  Body body;
  Label label = 0;
};

struct RuleList {
  std::vector<Rule> rules;
  Label default_label = 0;
};

// The same conjunction with one test for each column, in order of first mention.
inline Body merge_tests(const Body& body) {
  Body merged;
  for (const Test& test : body) {
    const auto same = std::find_if(merged.begin(), merged.end(),
                                   [&](const Test& other) { return other.column == test.column; });
    if (same == merged.end()) {
      merged.push_back(test);
    } else {
      *same = {test.column, std::max(same->low, test.low), std::min(same->high, test.high)};
    }
  }
  return merged;
}

}  // namespace druid::learn
