#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "learn/c45_subset.h"
#include "learn/c45_tree.h"
#include "learn/learners.h"
#include "learn/prune.h"

namespace druid::learn {
namespace {

using RulesByClass = std::vector<std::vector<Rule>>;

// C4.5's upper confidence limit for a rule's error rate: exact for no errors, a normal
// approximation from one error on, and a straight line between.
double pessimistic_error(Coverage rule, const C45Options& options) {
  const double n = rule.cases;
  const auto approximate = [n, z = options.deviate](double errors) {
    const double e = errors + 0.5;
    if (e >= n) return 1.0;
    return (e + z * z / 2 + z * std::sqrt(e * (1 - e / n) + z * z / 4)) / (n + z * z);
  };
  if (n == 0) return 1;
  if (rule.errors() >= 1) return approximate(rule.errors());
  const double flawless = 1 - std::pow(options.confidence, 1 / n);
  return flawless + rule.errors() * (approximate(1) - flawless);
}

// The distinct rules that the leaves generalise to, with the most reliable first.
RulesByClass generalise(std::vector<Rule> leaves, const ConditionCache& cache,
                        const C45Options& options, Runtime& runtime) {
  const TrainingSet& data = cache.data();
  const auto worth = [&](Coverage rule) { return -pessimistic_error(rule, options); };
  std::vector<Coverage> coverages(leaves.size());
  runtime.begin_stage("Pruning rules", leaves.size());
  const double cost = 10 * data.set_bytes() * static_cast<double>(leaves.size());
  runtime.for_each(leaves.size(), cost, [&](std::size_t i, unsigned /*worker*/) {
    coverages[i] = drop_conditions(leaves[i], cache, data.all(), worth);
    runtime.advance(1);
  });
  std::vector<std::size_t> order(leaves.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return worth(coverages[a]) > worth(coverages[b]);
  });
  RulesByClass by_class(data.n_classes());
  std::set<std::pair<Label, Body>> seen;
  for (const std::size_t i : order) {
    Body sorted = leaves[i].body;
    std::sort(sorted.begin(), sorted.end());
    if (sorted.empty() || coverages[i].hits == 0) continue;
    if (seen.emplace(leaves[i].label, std::move(sorted)).second) {
      by_class[leaves[i].label].push_back(std::move(leaves[i]));
    }
  }
  return by_class;
}

// Next is always the class whose rules make the fewest false positives among the rows left. The
// default class is the commonest among the rows that no rule covers.
RuleList order_classes(const RulesByClass& by_class, const TrainingSet& data) {
  std::vector<std::pair<Label, RowSet>> waiting;
  for (Label label = 0; label < data.n_classes(); ++label) {
    RowSet& covered = waiting.emplace_back(label, RowSet(data.n_rows())).second;
    for (const Rule& rule : by_class[label]) covered |= data.rows_of(rule.body);
  }
  RuleList list;
  RowSet rows = data.all();
  while (!waiting.empty()) {
    std::vector<double> errors;
    errors.reserve(waiting.size());
    for (auto& [label, covered] : waiting) {
      errors.push_back(data.measure(covered &= rows, label).errors());
    }
    const auto next =
        waiting.begin() + (std::min_element(errors.begin(), errors.end()) - errors.begin());
    list.rules.insert(list.rules.end(), by_class[next->first].begin(), by_class[next->first].end());
    rows -= next->second;
    waiting.erase(next);
  }
  list.default_label = data.commonest_class(rows);
  return list;
}

// Drops the first rule without which the list makes fewer training errors, until there is none.
void drop_harmful_rules(RuleList& list, const TrainingSet& data, Runtime& runtime) {
  const ScopedCharge charge(runtime, 2 * data.set_bytes() * static_cast<double>(list.rules.size()));
  std::vector<RowSet> covers;
  for (const Rule& rule : list.rules) covers.push_back(data.rows_of(rule.body));
  std::vector<RowSet> decided(covers.size());
  const double* weights = data.classes().weights;
  for (;;) {
    runtime.check();
    RowSet rows = data.all();
    for (std::size_t r = 0; r < covers.size(); ++r) {
      decided[r].assign_intersection(covers[r], rows);
      rows -= covers[r];
    }
    RowSet right_later = data.rows_of(list.default_label);
    auto harmful = static_cast<std::ptrdiff_t>(-1);
    for (std::size_t r = covers.size(); r-- > 0;) {
      const RowSet& own_class = data.rows_of(list.rules[r].label);
      if (weigh_common(decided[r], right_later, weights) >
          weigh_common(decided[r], own_class, weights)) {
        harmful = static_cast<std::ptrdiff_t>(r);
      }
      rows.assign_intersection(covers[r], own_class);
      (right_later -= covers[r]) |= rows;
    }
    if (harmful < 0) return;
    list.rules.erase(list.rules.begin() + harmful);
    covers.erase(covers.begin() + harmful);
  }
}

}  // namespace

RuleList c45_rules(TrainingSet& data, const C45Options& options, Runtime& runtime) {
  Tree tree = grow_tree(data, options.min_cases, runtime);
  // In the tree's order, a rule's rows lie in few words. Only many rules repay the reordering.
  constexpr std::size_t kManyLeaves = 500;
  if (tree.leaves.size() > kManyLeaves) data.reorder(tree.rows, runtime);
  const ConditionCache cache(data, tree.leaves, runtime);
  RulesByClass by_class = generalise(std::move(tree.leaves), cache, options, runtime);
  runtime.begin_stage("Choosing rules", by_class.size());
  const auto cost = 1000 * static_cast<double>(data.n_rows());
  runtime.for_each(by_class.size(), cost, [&](std::size_t label, unsigned /*worker*/) {
    by_class[label] = choose_subset(cache, by_class[label], Random(options.seed + label), runtime);
    runtime.advance(1);
  });
  RuleList list = order_classes(by_class, data);
  drop_harmful_rules(list, data, runtime);
  return list;
}

}  // namespace druid::learn
