#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/conditions.h"

namespace druid::learn {

using Row = std::uint32_t;
using Label = std::uint32_t;

using Body = std::vector<Condition>;

struct Rule {
  Body body;
  Label label = 0;
};

struct RuleList {
  std::vector<Rule> rules;
  Label default_label = 0;
};

// The same conjunction with one condition for each column, in order of first mention.
inline Body one_for_each_column(const Body& body) {
  ConditionSet set;
  Body merged;
  for (const Item item : set.add_conjunction(body)) merged.push_back(set[item]);
  const auto mention = [&](const Condition& of) {
    return std::find_if(body.begin(), body.end(), [&](auto& c) { return c.column == of.column; });
  };
  std::sort(merged.begin(), merged.end(),
            [&](auto& a, auto& b) { return mention(a) < mention(b); });
  return merged;
}

}  // namespace druid::learn
