#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>

#include "mine/folding.h"
#include "mine/preference.h"

namespace druid {
namespace {

constexpr double kPrecision = 1e-12;

int direction(RuleCounts rule) {
  const std::uint64_t first = rule.hits[0] * rule.cases[1];
  const std::uint64_t second = rule.hits[1] * rule.cases[0];
  return static_cast<int>(first > second) - static_cast<int>(first < second);
}

double log_p_of_gap(RuleCounts rule) {
  return FisherTest(sample_of(rule, 0), sample_of(rule, 1)).log_p(kPrecision);
}

bool matters(RuleCounts with, RuleCounts without, double log_alpha) {
  const auto matters_in = [&](unsigned p) {
    const Sample own = sample_of(with, p);
    const FisherTest test(own, other_cases(own, sample_of(without, p)));
    return test.least_log_p() < log_alpha && test.log_p(kPrecision) < log_alpha;
  };
  return matters_in(0) || matters_in(1);
}

std::optional<std::size_t> needless_condition(const GivenCounts& counts, std::size_t rule,
                                              double log_alpha) {
  const RuleCounts own = counts.counts(rule);
  std::optional<std::size_t> needless;
  double best = log_p_of_gap(own);
  for (std::size_t i = 0; i < counts.length(rule); ++i) {
    const RuleCounts without = counts.counts_without(rule, i);
    if (direction(without) != direction(own) || matters(own, without, log_alpha)) continue;
    if (const double log_p = log_p_of_gap(without); log_p <= best) {
      best = log_p;
      needless = i;
    }
  }
  return needless;
}

}  // namespace

void drop_needless_conditions(const CompiledRules& compiled, std::vector<GivenRule>& rules,
                              double log_alpha, Runtime& runtime) {
  std::vector<std::size_t> open(rules.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    std::vector<GivenRule> counted(open.size());
    for (std::size_t r = 0; r < open.size(); ++r) counted[r] = rules[open[r]];
    const GivenCounts counts(compiled, counted, runtime);
    std::vector<std::optional<std::size_t>> needless(open.size());
    runtime.for_each(open.size(), as_double(open.size()) * 5000, [&](std::size_t r, unsigned) {
      needless[r] = needless_condition(counts, r, log_alpha);
    });
    std::vector<std::size_t> shortened;
    for (std::size_t r = 0; r < open.size(); ++r) {
      const std::optional<std::size_t> place = needless[r];
      if (!place) continue;
      shortened.push_back(open[r]);
      Conjunction& body = rules[open[r]].body;
      body.erase(body.begin() + static_cast<std::ptrdiff_t>(*place));
    }
    open = std::move(shortened);
  }
}

}  // namespace druid
