// The steps of DRUID, in the order in which they are called.
#pragma once

#include <cstddef>
#include <vector>

#include "core/runtime.h"
#include "mine/count_source.h"
#include "mine/lattice.h"
#include "mine/rule_store.h"
#include "mine/settings.h"
#include "mine/vocabulary.h"

namespace druid {

// Grows the lattice to the depth that the settings ask for, or that the budget of work allows.
// Returns that depth, which is kAnyLength if nothing limited it.
std::size_t grow_lattice(Lattice& lattice, const Vocabulary& vocabulary, const Settings& settings,
                         CountSource& source, Runtime& runtime);

// Then scan_heads(), in head_scan.h.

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

// The bodies and the pairs of a body and a head that the search covered, whatever it skipped.
struct Coverage {
  double n_bodies = 0;
  double n_tests = 0;
};

Coverage measure_coverage(const Vocabulary& vocabulary, const Lattice& lattice, std::size_t depth);

// Last comes weigh_found_rules(), in found_evidence.h.

}  // namespace druid
