// What the selection did with one rule, and with the rules around it.
#pragma once

#include <cstddef>
#include <vector>

#include "mine/preference.h"
#include "mine/rule_store.h"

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
};

struct Explanation {
  std::vector<ExplainedRule>
      nodes;  // The rule itself, if it is a node, then its cause, then others.
  std::vector<ExplainedArc> arcs;
  bool has_own_node = false;
  std::size_t n_related = 0;  // The rules inside or around it, shown or not.
};

// `rules` are all the discriminating rules of one head. `body` is in increasing order, with kNoItem
// for any condition that is not an item.
Explanation explain(const std::vector<Item>& body, std::vector<Rule> rules, std::size_t most_nodes,
                    const Vocabulary& vocabulary, const Lattice& lattice,
                    const Preference& preference, Runtime& runtime);

}  // namespace druid
