// The two steps of distinct_rules() that need the rows.
#pragma once

#include <deque>
#include <limits>
#include <vector>

#include "mine/given_rules.h"

namespace druid {

// What is left of some rules once their needless conditions are dropped, each listed once.
struct Shortened {
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

  struct Rule {
    GivenRule rule;
    // The first given rule that is this one or, failing that, one that led to it.
    std::size_t from = 0;
    bool is_given = false;
  };
  std::vector<Rule> rules;
  std::vector<RuleEvidence> evidence;
  std::vector<std::size_t> into;  // For each given rule.
  std::deque<Conjunction> new_bodies;
};

// Drops conditions one at a time. A condition is needless if its p-value, as in p_body, is at least
// `alpha`, and the rule without it favours the same population and is significant, or else has an
// adjusted p-value that is no larger. The one that leaves the best p-value goes first. With
// `stay_given`, each rule ends at the last rule on its way that was given. Without it, a rule that
// ends at one that is not significant goes into kNone.
Shortened drop_needless_conditions(const CompiledRules& compiled,
                                   const std::vector<GivenRule>& rules,
                                   const Corrections& corrections, double alpha, bool stay_given,
                                   Runtime& runtime);

// What is known of a rule before it is folded.
struct FoldFacts {
  static constexpr std::size_t kDirections = 4;  // Either population, neither, or unknown.

  Counts hits;
  std::uint8_t direction = 0;
  bool needs_body = false;
};

struct Fold {
  std::size_t into = 0;  // The rule itself, if it is kept.
  bool is_narrower = false;
};

// Takes the rules in order. Each is folded into the first kept rule with which it shares `overlap`
// of the rows in either or, if their heads are equal, of its own rows. Otherwise it is kept. A rule
// folds only into one with the same direction and, if it `needs_body`, never into a part of itself.
// Its rows are its hits, weighted so that the populations, of these `sizes`, count alike.
std::vector<Fold> fold_overlaps(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                                const std::vector<FoldFacts>& facts, Counts sizes, double overlap,
                                Runtime& runtime);

}  // namespace druid
