#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/condition.h"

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

}  // namespace druid::learn
