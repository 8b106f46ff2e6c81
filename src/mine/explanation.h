// What the selection did with one rule, and with the rules around it.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "mine/search.h"

namespace druid {

enum class Fate { kOutstanding, kBlocked, kRemoved };

struct ExplainedRule {
  Rule rule;
  Fate fate = Fate::kRemoved;
  BodyId cause = kNoBody;  // The body of the candidate that blocked or removed it.
};

// The ends are places in Explanation::nodes.
struct ExplainedArc {
  std::size_t shorter;
  std::size_t longer;
  bool is_longer_stronger;
  bool prefers_longer;
  std::array<double, 2> p_values;
};

struct Explanation {
  std::vector<ExplainedRule> nodes;  // The rule, if it is a node, then its cause, then others.
  WrittenRules rules;
  std::vector<RuleEvidence> evidence;  // Without p_body.
  std::vector<ExplainedArc> arcs;
  bool has_own_node = false;
  std::size_t n_related = 0;  // The rules inside or around it, shown or not.
};

// `body` and `head` have kNoItem for any condition that is not an item.
Explanation explain(const Search& search, std::vector<Item> body, Item head,
                    std::size_t most_nodes);

}  // namespace druid
