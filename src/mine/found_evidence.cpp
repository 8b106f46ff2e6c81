#include <algorithm>
#include <array>
#include <memory>
#include <numeric>

#include "mine/search.h"

namespace druid {
namespace {

// Weighs rules that share a body, and so share the rows of that body without each condition.
class alignas(64) BodyWeigher {
 public:
  BodyWeigher(const Vocabulary& vocabulary, const Lattice& lattice, const CountSource& source)
      : vocabulary_(vocabulary), lattice_(lattice) {
    // Leaving out the same place of neighbouring bodies gives neighbours too.
    for (std::size_t i = 0; i < lattice.max_length(); ++i)
      counters_.push_back(source.counter(lattice));
  }

  void weigh(const FoundRule* rules, std::size_t n_rules, const Corrections& corrections,
             RuleEvidence* out) {
    wanted_.clear();
    for (std::size_t r = 0; r < n_rules; ++r) {
      wanted_.push_back(rules[r].head);
      if (missing_item(rules[r]) != kNoItem) wanted_.push_back(missing_item(rules[r]));
    }
    const BodyId body = rules[0].rule.body;
    std::array<Item, kLongestBody> items{};
    const std::size_t length = lattice_.items(body, items.data());
    without_.resize(n_rules * length);
    // Moving each item in turn to the front leaves the others in order behind it.
    for (std::size_t left_out = 0; left_out < length; ++left_out) {
      std::swap(items[0], items[left_out]);
      const BodyId shorter = lattice_.find(&items[1], length - 1);
      count_wanted(shorter, length - 1, *counters_[left_out]);
      const Counts* counted = counted_.data();
      for (std::size_t r = 0; r < n_rules; ++r) {
        const Counts hits = *counted++;
        const Counts missing = missing_item(rules[r]) == kNoItem ? Counts{} : *counted++;
        without_[r * length + left_out] = {lattice_[shorter].support - missing, hits};
      }
    }
    for (std::size_t r = 0; r < n_rules; ++r) {
      out[r] = weigh_rule(rules[r].rule.counts, lattice_[body].support,
                          without_.data() + r * length, length, corrections[length]);
    }
  }

 private:
  Item missing_item(const FoundRule& found) const {
    return vocabulary_.missing_item(vocabulary_[found.head].column);
  }

  void count_wanted(BodyId body, std::size_t length, BodyCounter& counter) {
    counted_.resize(wanted_.size());
    if (length > 0) {
      counter.count(body, length, wanted_.data(), wanted_.size(), counted_.data());
      return;
    }
    for (std::size_t i = 0; i < wanted_.size(); ++i) counted_[i] = vocabulary_[wanted_[i]].rows;
  }

  const Vocabulary& vocabulary_;
  const Lattice& lattice_;
  std::vector<std::unique_ptr<BodyCounter>> counters_;
  std::vector<Item> wanted_;
  std::vector<Counts> counted_;
  std::vector<RuleCounts> without_;
};

}  // namespace

void sort_by_body(std::vector<FoundRule>& rules, std::size_t n_bodies) {
  // Counting takes time for every body.
  constexpr std::size_t kBodiesPerRuleThatCount = 32;
  if (rules.size() * kBodiesPerRuleThatCount < n_bodies) {
    std::sort(rules.begin(), rules.end(),
              [](const FoundRule& a, const FoundRule& b) { return a.rule.body < b.rule.body; });
    return;
  }
  std::vector<std::uint32_t> starts(n_bodies + 1);
  for (const FoundRule& found : rules) ++starts[found.rule.body + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<FoundRule> sorted(rules.size());
  for (const FoundRule& found : rules) sorted[starts[found.rule.body]++] = found;
  rules.swap(sorted);
}

std::vector<RuleEvidence> weigh_found_rules(const std::vector<FoundRule>& rules,
                                            const Search& search, const Lattice& lattice,
                                            const Corrections& corrections,
                                            const std::function<void()>& meanwhile) {
  Runtime& runtime = search.runtime;
  std::vector<RuleEvidence> evidence(rules.size());
  std::vector<std::unique_ptr<BodyWeigher>> weighers(runtime.threads());
  constexpr std::size_t kBatch = 128;
  const double cost = as_double(rules.size()) * (500 + 8 * search.source.nanoseconds_per_count());
  runtime.begin_stage("Weighing evidence", rules.size());
  const auto weigh = [&](std::size_t task, unsigned worker) {
    if (!weighers[worker])
      weighers[worker] = std::make_unique<BodyWeigher>(search.vocabulary, lattice, search.source);
    const std::size_t end = std::min((task + 1) * kBatch, rules.size());
    for (std::size_t first = task * kBatch, last = first; first < end; first = last) {
      while (last < end && rules[last].rule.body == rules[first].rule.body) ++last;
      weighers[worker]->weigh(&rules[first], last - first, corrections, &evidence[first]);
    }
    runtime.advance(kBatch);
  };
  runtime.for_each(divide_up(rules.size(), kBatch), cost, weigh, meanwhile);
  return evidence;
}

}  // namespace druid
