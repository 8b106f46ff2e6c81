// DRUID: grow the lattice of bodies, try every head on it, select, and weigh the evidence.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/matching.h"
#include "mine/count_source.h"
#include "mine/evidence.h"
#include "mine/lattice.h"
#include "mine/rule_store.h"
#include "mine/settings.h"
#include "mine/vocabulary.h"

namespace druid {

// What to search for, and in what.
struct Search {
  const Vocabulary& vocabulary;
  const Settings& settings;
  CountSource& source;
  Runtime& runtime;
};

// Tries every head on every body, and stores the discriminating rules.
void scan_heads(const Vocabulary& vocabulary, const Lattice& lattice, const Thresholds& thresholds,
                CountSource& source, RuleStore& store, Runtime& runtime);

// The lattice, as deep as the settings ask or the budget allows, and its discriminating rules.
struct Scan {
  explicit Scan(const Search& search);

  Lattice lattice;
  std::size_t depth;  // kAnyLength if nothing limited it.
  std::unique_ptr<RuleStore> store;
};

struct FoundRule {
  Rule rule;
  Item head = kNoItem;
};

// What a rule of the result costs by the time that R holds it, with its text.
constexpr double kBytesPerResult = 600;

struct Selection {
  std::vector<FoundRule> rules;
  double n_discriminating = 0;
};

// The rules to report, out of those stored.
Selection select_rules(const RuleStore& store, const Vocabulary& vocabulary, const Lattice& lattice,
                       std::size_t depth, const Settings& settings, Runtime& runtime);

// Sorts the rules by body, and returns their evidence in that order.
std::vector<RuleEvidence> weigh_found_rules(std::vector<FoundRule>& rules,
                                            const Vocabulary& vocabulary, const Lattice& lattice,
                                            double n_tests, const CountSource& source,
                                            Runtime& runtime);

// Each rule's `body` and `head` are places among `conjunctions`, where a repeated one is given
// once. A body's conditions are in the order of their columns.
struct WrittenRules {
  WrittenRules() = default;
  WrittenRules(const std::vector<FoundRule>& rules, const Vocabulary& vocabulary,
               const Lattice& lattice);

  Conjunctions conjunctions;
  std::vector<std::size_t> body;
  std::vector<std::size_t> head;
};

struct SearchResult {
  WrittenRules rules;
  std::vector<RuleEvidence> evidence;
  std::size_t depth = 0;
  bool is_complete = false;
  bool has_confident_rule = false;  // Whatever its power.
  double n_discriminating = 0;
  // The bodies and the pairs of a body and a head that the search covered, whatever it skipped.
  double n_bodies = 0;
  double n_tests = 0;
};

SearchResult search_rules(const Search& search);

}  // namespace druid
