#include "mine/explanation.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <unordered_set>

#include "mine/body_index.h"
#include "mine/selection.h"

namespace druid {
namespace {

using Candidates = std::vector<Selector::Candidate>;

bool strictly_contains(const Conjunction& outer, const Conjunction& inner) {
  return outer.size() > inner.size() &&
         std::includes(outer.begin(), outer.end(), inner.begin(), inner.end());
}

// Replays the candidates. The first inside the rule removes it, and the first around it blocks it.
ExplainedRule trace(const Rule& rule, const Candidates& candidates, const Lattice& lattice) {
  const Conjunction own = lattice.items(rule.body);
  BodyId blocker = kNoBody;
  for (const Selector::Candidate& candidate : candidates) {
    if (candidate.rule.body == rule.body) {
      return {rule, candidate.is_outstanding ? Fate::kOutstanding : Fate::kBlocked, blocker};
    }
    const Conjunction other = lattice.items(candidate.rule.body);
    if (strictly_contains(own, other)) return {rule, Fate::kRemoved, candidate.rule.body};
    if (blocker == kNoBody && strictly_contains(other, own)) blocker = candidate.rule.body;
  }
  throw std::logic_error("a rule was neither taken nor removed");
}

std::vector<ExplainedArc> arcs_among(const std::vector<ExplainedRule>& nodes,
                                     const Lattice& lattice, const Preference& preference,
                                     Runtime& runtime) {
  std::vector<ExplainedArc> arcs;
  for (std::size_t s = 0; s < nodes.size(); ++s) {
    const Rule& shorter = nodes[s].rule;
    const Conjunction inner = lattice.items(shorter.body);
    for (std::size_t l = 0; l < nodes.size(); ++l) {
      const Rule& longer = nodes[l].rule;
      if (!strictly_contains(lattice.items(longer.body), inner)) continue;
      const auto p_value = [&](unsigned p) {
        return preference.p_value(sample_of(longer.counts, p), sample_of(shorter.counts, p));
      };
      arcs.push_back({s,
                      l,
                      is_stronger(longer.counts, shorter.counts),
                      preference.prefers_longer(longer.counts, shorter.counts),
                      {p_value(0), p_value(1)}});
    }
    runtime.require(as_double(arcs.size()) * kBytesPerResult);
    runtime.check();
  }
  return arcs;
}

}  // namespace

Explanation explain(const Search& search, std::vector<Item> body, Item head,
                    std::size_t most_nodes) {
  Explanation explanation;
  if (head == kNoItem) return explanation;
  const auto& [vocabulary, settings, source, runtime] = search;
  std::sort(body.begin(), body.end());
  Scan scan(search);
  const Lattice& lattice = scan.lattice;
  std::vector<Rule> rules;
  scan.store->for_each(head, [&](const Rule& rule) { rules.push_back(rule); });
  scan.store.reset();
  if (rules.empty()) return explanation;
  // Threads store rules in any order, which must not decide which candidate is named.
  std::sort(rules.begin(), rules.end(),
            [](const Rule& a, const Rule& b) { return a.body < b.body; });
  const ScopedCharge graph(runtime, as_double(rules.size()) * RuleGraph::kBytesPerNode);
  const BodyIndex index(vocabulary, lattice, runtime);
  const Preference preference(settings.prefer_test, settings.prefer_alpha);
  Selector selector(lattice, index, preference, runtime);
  const Candidates& candidates = selector.select(rules);

  const BodyId own = lattice.find(body.data(), body.size());
  std::vector<Rule> related;
  for (const Rule& rule : rules) {
    const Conjunction items = lattice.items(rule.body);
    if (rule.body == own) {
      explanation.nodes.push_back(trace(rule, candidates, lattice));
    } else if (strictly_contains(items, body) || strictly_contains(body, items)) {
      related.push_back(rule);
    }
  }
  explanation.has_own_node = !explanation.nodes.empty();
  explanation.n_related = related.size();

  // The cause comes first, then the outstanding rules, then the nearest and the strongest.
  const BodyId cause = explanation.has_own_node ? explanation.nodes[0].cause : kNoBody;
  std::unordered_set<BodyId> outstanding;
  for (const Selector::Candidate& candidate : candidates) {
    if (candidate.is_outstanding) outstanding.insert(candidate.rule.body);
  }
  const auto priority = [&](const Rule& rule) {
    const std::size_t length = lattice.length(rule.body);
    const std::size_t distance = std::max(length, body.size()) - std::min(length, body.size());
    return std::tuple(rule.body != cause, outstanding.count(rule.body) == 0, distance,
                      length > body.size(), confidence_ratio(rule.counts), rule.body);
  };
  const auto shown_end =
      related.begin() + static_cast<std::ptrdiff_t>(std::min(related.size(), most_nodes - 1));
  std::partial_sort(related.begin(), shown_end, related.end(),
                    [&](const Rule& a, const Rule& b) { return priority(a) < priority(b); });
  for (auto rule = related.begin(); rule != shown_end; ++rule) {
    explanation.nodes.push_back(trace(*rule, candidates, lattice));
    runtime.check();
  }
  std::vector<FoundRule> found;
  for (const ExplainedRule& node : explanation.nodes) {
    found.push_back({node.rule, head});
    const Counts support = lattice[node.rule.body].support;
    explanation.evidence.push_back(weigh_rule(node.rule.counts, support, nullptr, 0, 1));
  }
  explanation.rules = WrittenRules(found, vocabulary, lattice);
  explanation.arcs = arcs_among(explanation.nodes, lattice, preference, runtime);
  return explanation;
}

}  // namespace druid
