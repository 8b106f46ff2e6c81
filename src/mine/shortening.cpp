#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

#include "core/dictionary.h"
#include "core/exact_tests.h"
#include "mine/folding.h"

namespace druid {
namespace {

constexpr std::size_t kNone = Shortened::kNone;

int direction(RuleCounts rule) {
  const std::uint64_t first = rule.scaled_confidence(0);
  const std::uint64_t second = rule.scaled_confidence(1);
  return static_cast<int>(first > second) - static_cast<int>(first < second);
}

// The place of the condition to drop from a rule whose gap has `own_log_p`, or kNone.
std::size_t needless_condition(const GivenCounts& counts, std::size_t rule, double own_log_p,
                               const Corrections& corrections, double alpha) {
  const std::size_t length = counts.length(rule);
  if (length == 0) return kNone;
  const RuleCounts own = counts.counts(rule);
  const double level = alpha / corrections[length];
  double best = std::max(std::log(alpha), own_log_p + std::log(corrections[length])) -
                std::log(corrections[length - 1]);
  std::size_t needless = kNone;
  for (std::size_t i = 0; i < length; ++i) {
    const RuleCounts without = counts.counts_without(rule, i);
    if (direction(without) != direction(own)) continue;
    if (FisherTest(without).least_log_p() > best) continue;
    const double log_p = log_p_of_gap(without);
    if (log_p > best || condition_p(own, without, level) < level) continue;
    best = log_p;
    needless = i;
  }
  return needless;
}

// A rule as it was given, or as a longer one was shortened.
struct Step {
  GivenRule rule;
  std::size_t from = 0;
  bool is_given = false;
  std::size_t next = kNone;  // A step with the same rule, or with one condition fewer.
  std::size_t place = 0;     // Among the counted rules of its length.
  double log_p = 0;
};

// Points repeated steps at the first of them, given ones first, and returns those first ones.
std::vector<std::size_t> merge_repeats(const std::vector<std::size_t>& open, std::size_t length,
                                       std::vector<Step>& steps) {
  Dictionary seen(length + 1);
  std::vector<std::uint64_t> key;
  std::vector<std::size_t> distinct;
  for (const std::size_t s : open) {
    key.assign(steps[s].rule.body->begin(), steps[s].rule.body->end());
    key.push_back(steps[s].rule.head);
    const std::uint32_t place = seen.id(key.data());
    if (place == distinct.size()) {
      distinct.push_back(s);
    } else {
      steps[s].next = distinct[place];
      steps[s].is_given = false;
    }
  }
  return distinct;
}

}  // namespace

Shortened drop_needless_conditions(const CompiledRules& compiled,
                                   const std::vector<GivenRule>& rules,
                                   const Corrections& corrections, double alpha, bool stay_given,
                                   Runtime& runtime) {
  const auto cost = [](std::size_t n_tests) { return as_double(n_tests) * 1000; };
  std::vector<Step> steps;
  steps.reserve(2 * rules.size());
  std::vector<std::vector<std::size_t>> by_length;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    by_length.resize(std::max(by_length.size(), rules[r].body->size() + 1));
    by_length[rules[r].body->size()].push_back(r);
    steps.push_back({rules[r], r, true});
  }
  std::map<std::size_t, GivenCounts> counts;
  std::vector<GivenRule> counted;
  Shortened shortened;
  const std::size_t n_given = steps.size();
  // From the longest down, so that a rule is counted once, however many lead to it.
  for (std::size_t length = by_length.size(); length-- > 0;) {
    const std::vector<std::size_t> open = merge_repeats(by_length[length], length, steps);
    if (open.empty()) continue;
    counted.resize(open.size());
    for (std::size_t r = 0; r < open.size(); ++r) counted[r] = steps[open[r]].rule;
    const GivenCounts& own =
        counts.try_emplace(length, compiled, counted, true, runtime).first->second;
    std::vector<std::size_t> needless(open.size());
    runtime.for_each(open.size(), cost(open.size()), [&](std::size_t r, unsigned) {
      Step& step = steps[open[r]];
      step.place = r;
      step.log_p = log_p_of_gap(own.counts(r));
      needless[r] = needless_condition(own, r, step.log_p, corrections, alpha);
    });
    for (std::size_t r = 0; r < open.size(); ++r) {
      if (needless[r] == kNone) continue;
      GivenRule shorter = steps[open[r]].rule;
      Conjunction& body = shortened.new_bodies.emplace_back(*shorter.body);
      body.erase(body.begin() + static_cast<std::ptrdiff_t>(needless[r]));
      shorter.body = &body;
      steps[open[r]].next = steps.size();
      by_length[length - 1].push_back(steps.size());
      steps.push_back({shorter, steps[open[r]].from, false});
    }
  }

  shortened.rules.reserve(n_given);
  shortened.into.reserve(n_given);
  std::vector<std::size_t> places(steps.size(), kNone);
  std::vector<const Step*> kept;
  const auto is_significant = [&](const Step& step) {
    return std::exp(step.log_p + std::log(corrections[step.rule.body->size()])) < alpha;
  };
  for (std::size_t r = 0; r < n_given; ++r) {
    std::size_t end = r;
    for (std::size_t s = r; s != kNone; s = steps[s].next) {
      if (!stay_given || steps[s].is_given) end = s;
    }
    const Step& step = steps[end];
    if (places[end] == kNone && (stay_given || is_significant(step))) {
      places[end] = shortened.rules.size();
      shortened.rules.push_back({step.rule, step.from, step.is_given});
      kept.push_back(&step);
    }
    shortened.into.push_back(places[end]);
  }
  shortened.evidence.resize(kept.size());
  runtime.begin_stage("Weighing evidence", kept.size());
  runtime.for_each(kept.size(), cost(kept.size()), [&](std::size_t r, unsigned) {
    const GivenCounts& own = counts.at(kept[r]->rule.body->size());
    shortened.evidence[r] = own.weigh(kept[r]->place, corrections, kept[r]->log_p);
    runtime.advance(1);
  });
  return shortened;
}

}  // namespace druid
