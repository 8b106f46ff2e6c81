#pragma once

#include "core/runtime.h"
#include "mine/count_source.h"
#include "mine/lattice.h"
#include "mine/rule_store.h"
#include "mine/settings.h"

namespace druid {

// Tries every head on every body, and stores the discriminating rules.
void scan_heads(const Vocabulary& vocabulary, const Lattice& lattice, const Thresholds& thresholds,
                CountSource& source, RuleStore& store, Runtime& runtime);

}  // namespace druid
