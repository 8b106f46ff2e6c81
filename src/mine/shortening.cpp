#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <unordered_set>
#include <utility>

#include "core/exact_tests.h"
#include "mine/folding.h"

namespace druid {
namespace {

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();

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
  double log_p = 0;
};

// Points repeated steps at the first of them, given ones first, and returns those first ones.
std::vector<std::size_t> merge_repeats(const std::vector<std::size_t>& open,
                                       std::vector<Step>& steps) {
  const auto hash = [&](std::size_t s) {
    std::uint64_t sum = steps[s].rule.head;
    for (const Item item : steps[s].rule.body) sum = sum * 1000003 + item;
    return sum;
  };
  const auto are_same = [&](std::size_t a, std::size_t b) {
    return steps[a].rule.head == steps[b].rule.head && steps[a].rule.body == steps[b].rule.body;
  };
  std::unordered_set<std::size_t, decltype(hash), decltype(are_same)> seen(open.size(), hash,
                                                                           are_same);
  std::vector<std::size_t> distinct;
  for (const std::size_t s : open) {
    const auto [first, is_new] = seen.insert(s);
    if (is_new) {
      distinct.push_back(s);
    } else {
      steps[s].next = *first;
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
  std::vector<Step> steps;
  steps.reserve(2 * rules.size());
  std::vector<std::vector<std::size_t>> by_length;
  for (std::size_t r = 0; r < rules.size(); ++r) {
    steps.push_back({rules[r], r, true});
    by_length.resize(std::max(by_length.size(), rules[r].body.size() + 1));
    by_length[rules[r].body.size()].push_back(r);
  }
  // From the longest down, so that a rule is counted once, however many lead to it.
  for (std::size_t length = by_length.size(); length-- > 0;) {
    const std::vector<std::size_t> open = merge_repeats(by_length[length], steps);
    if (open.empty()) continue;
    std::vector<GivenRule> counted(open.size());
    for (std::size_t r = 0; r < open.size(); ++r) counted[r] = steps[open[r]].rule;
    const GivenCounts counts(compiled, counted, true, runtime);
    std::vector<std::size_t> needless(open.size());
    runtime.for_each(open.size(), as_double(open.size()) * 1000, [&](std::size_t r, unsigned) {
      const double log_p = steps[open[r]].log_p = log_p_of_gap(counts.counts(r));
      needless[r] = needless_condition(counts, r, log_p, corrections, alpha);
    });
    for (std::size_t r = 0; r < open.size(); ++r) {
      if (needless[r] == kNone) continue;
      Conjunction& body = counted[r].body;
      body.erase(body.begin() + static_cast<std::ptrdiff_t>(needless[r]));
      steps[open[r]].next = steps.size();
      by_length[length - 1].push_back(steps.size());
      steps.push_back({std::move(counted[r]), steps[open[r]].from, false});
    }
  }

  Shortened shortened;
  std::vector<std::size_t> places(steps.size(), kNone);
  for (std::size_t r = 0; r < rules.size(); ++r) {
    std::size_t end = r;
    for (std::size_t s = r; s != kNone; s = steps[s].next) {
      if (!stay_given || steps[s].is_given) end = s;
    }
    if (places[end] == kNone) {
      places[end] = shortened.rules.size();
      Step& step = steps[end];
      shortened.rules.push_back({std::move(step.rule), step.from, step.is_given, step.log_p});
    }
    shortened.into.push_back(places[end]);
  }
  return shortened;
}

}  // namespace druid
