// DRUID: grow the lattice of bodies, try every head on it, select, and weigh the evidence.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <string_view>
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
  // `most_length` bounds the default depth.
  explicit Scan(const Search& search, std::size_t most_length = kAnyLength);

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
  bool is_too_large = false;  // If so, it is incomplete.
};

// The rules to report, out of those stored. It gives up once there are more than `most_rules`.
Selection select_rules(const RuleStore& store, const Vocabulary& vocabulary, const Lattice& lattice,
                       std::size_t depth, const Settings& settings, Runtime& runtime,
                       double most_rules = std::numeric_limits<double>::infinity());

// A scan with its selection. The default depth is lowered until the result is small enough.
struct SelectedScan {
  explicit SelectedScan(const Search& search);

  std::unique_ptr<Scan> scan;
  Selection selection;
};

void sort_by_body(std::vector<FoundRule>& rules, std::size_t n_bodies);

// The evidence of rules that are sorted by body. See Runtime::for_each() for `meanwhile`.
std::vector<RuleEvidence> weigh_found_rules(const std::vector<FoundRule>& rules,
                                            const Search& search, const Lattice& lattice,
                                            const Corrections& corrections,
                                            const std::function<void()>& meanwhile);

// Each rule's `body` and `head` are places among `conjunctions`, where a repeated one is given
// once. A body's conditions are in the order of their columns.
struct WrittenRules {
  WrittenRules() = default;
  WrittenRules(const std::vector<FoundRule>& rules, const Vocabulary& vocabulary,
               const Lattice& lattice);

  Conjunctions conjunctions;
  std::vector<std::uint32_t> body;
  std::vector<std::uint32_t> head;
};

struct SearchResult {
  WrittenRules rules;
  std::vector<RuleEvidence> evidence;
  std::size_t depth = 0;
  bool is_complete = false;
  double n_discriminating = 0;
  // The bodies and the pairs of a body and a head that the search covered, whatever it skipped.
  double n_bodies = 0;
  double n_tests = 0;
  Corrections corrections;
};

// The text of each conjunction, given the correction of an overall rule. It is called on the host's
// thread, and the text must outlive the search.
using WriteText = std::function<std::vector<std::string_view>(const Conjunctions&, double)>;

// The rules come from the best evidence to the worst, at the level `alpha`. Ties go by their text.
SearchResult search_rules(const Search& search, const WriteText& write, double alpha);

// Each conjunction's place, by length and then by text.
std::vector<std::uint32_t> rank_conjunctions(const Conjunctions& conjunctions,
                                             const std::vector<std::string_view>& text);
// Given those `ranks`.
void sort_by_evidence(SearchResult& found, const std::vector<std::uint32_t>& ranks, double alpha,
                      Runtime& runtime);

}  // namespace druid
