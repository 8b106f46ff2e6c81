#include "mine/search.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>

#include "mine/selection.h"

namespace druid {
namespace {

// The default depth is the greatest at which bodies x items x (distinct rows + kRowsPerPair) is
// within kBudget, and the result has at most kMostRules. Changing any of these changes users'
// results.
constexpr double kBudget = 2e13;
constexpr double kRowsPerPair = 5e5;
constexpr double kMostRules = 4e6;

// A body in the lattice, while the lattice grows, and in the tables that are indexed by body.
constexpr double kBytesPerBody = 72;

// How many bodies each one of `length` stands for, once any `n_left_out` conditions are added.
double copies(std::size_t n_left_out, std::size_t length, std::size_t depth) {
  return count_subsets(n_left_out, depth - length);
}

double count_discriminating(const RuleStore& store, Item head, const Vocabulary& vocabulary,
                            const Lattice& lattice, std::size_t depth) {
  const std::size_t n_left_out =
      vocabulary.n_left_out() - (vocabulary.is_left_out(vocabulary[head].column) ? 1 : 0);
  if (depth >= lattice.max_length() + n_left_out) {
    return as_double(store.size(head)) * copies(n_left_out, 0, depth);
  }
  std::vector<std::size_t> of_length(lattice.max_length() + 1);
  store.for_each(head, [&](const Rule& rule) { ++of_length[lattice.length(rule.body)]; });
  double n = 0;
  for (std::size_t length = 0; length < of_length.size(); ++length) {
    if (of_length[length] > 0)
      n += as_double(of_length[length]) * copies(n_left_out, length, depth);
  }
  return n;
}

struct alignas(64) SelectionWorker {
  std::unique_ptr<Selector> selector;
  std::vector<FoundRule> found;
  double n_discriminating = 0;
};

// For each length, the pairs of a body and a head on another column.
std::vector<double> count_pairs(const Vocabulary& vocabulary, const Lattice& lattice,
                                Runtime& runtime) {
  std::vector<double> n_pairs{vocabulary.n_heads()};
  // The heads that each parent allows.
  UnfilledArray<double> n_heads(lattice.first_of_length(lattice.max_length()) + 1);
  n_heads[kEmptyBody] = vocabulary.n_heads();
  const auto count_heads = [&](std::size_t b) {
    const auto& body = lattice[static_cast<BodyId>(b)];
    const double own = n_heads[body.parent] - vocabulary.n_heads(vocabulary[body.item].column);
    if (b < n_heads.size()) n_heads[b] = own;
    return own;
  };
  for (std::size_t length = 1; length <= lattice.max_length(); ++length) {
    n_pairs.push_back(runtime.sum_range(lattice.first_of_length(length),
                                        lattice.first_of_length(length + 1), 3, count_heads));
  }
  return n_pairs;
}

void measure_coverage(const Search& search, const Lattice& lattice, std::size_t depth,
                      SearchResult& coverage) {
  const Vocabulary& vocabulary = search.vocabulary;
  const std::size_t n_left_out = vocabulary.n_left_out();
  const std::vector<double> n_pairs = count_pairs(vocabulary, lattice, search.runtime);
  std::vector<double>& layers = coverage.corrections.by_length;
  layers.assign(lattice.max_length() + 1, 0);
  for (std::size_t length = 0; length <= lattice.max_length(); ++length) {
    // A left-out condition is a head only for the copies of a body that lack it.
    const double n_bodies = lattice.first_of_length(length + 1) - lattice.first_of_length(length);
    const double constant_pairs = n_bodies * as_double(vocabulary.n_left_out_heads());
    coverage.n_bodies += n_bodies * copies(n_left_out, length, depth);
    double n_copies = 1;
    for (std::size_t added = 0; added <= std::min(n_left_out, depth - length); ++added) {
      const double n_lacking = as_double(n_left_out - added);
      const double share_lacking = added == 0 ? 1 : n_lacking / as_double(n_left_out);
      const double n_tests = n_copies * (n_pairs[length] - constant_pairs * (1 - share_lacking));
      coverage.n_tests += std::round(n_tests);
      if (length + added < layers.size()) layers[length + added] += std::round(n_tests);
      n_copies = n_copies * n_lacking / as_double(added + 1);
    }
  }
  // Layer L may spend 1 / ((L + 1)(L + 2)) of the level, and those shares add up to under 1.
  for (std::size_t length = 0; length < layers.size(); ++length) {
    layers[length] = std::max(layers[length], 1.0) * as_double((length + 1) * (length + 2));
  }
}

}  // namespace

Scan::Scan(const Search& search, std::size_t most_length)
    : lattice(search.vocabulary, search.settings.thresholds.min_rows),
      depth(search.settings.max_length.value_or(most_length)) {
  const auto& [vocabulary, settings, source, runtime] = search;
  const auto budget = [&](double distinct_rows) {
    return kBudget / (as_double(search.vocabulary.size()) * (distinct_rows + kRowsPerPair));
  };
  while (!lattice.is_complete() && lattice.max_length() < depth) {
    double most_bodies = std::numeric_limits<double>::infinity();
    if (settings.max_length) {
      runtime.require(lattice.least_bodies(depth, runtime) * kBytesPerBody);
    } else if (lattice.most_bodies_after_growth() > budget(source.most_distinct_rows())) {
      most_bodies = std::max(budget(source.distinct_rows()), 1.0);
    }
    const double room = std::min<double>(runtime.bytes_left() / kBytesPerBody, kMostBodies);
    if (lattice.grow(source, std::min(most_bodies, room), runtime)) continue;
    if (room < most_bodies) throw MemoryLimit();
    depth = lattice.max_length();
  }
  runtime.charge(as_double(lattice.size()) * kBytesPerBody);
  // With a given depth, a result that would not fit is refused at once.
  const bool are_all_kept = !settings.outstanding_only && settings.max_length;
  store =
      std::make_unique<RuleStore>(vocabulary, lattice, are_all_kept ? kBytesPerResult : 0, runtime);
  scan_heads(vocabulary, lattice, settings.thresholds, source, *store, runtime);
}

Selection select_rules(const RuleStore& store, const Vocabulary& vocabulary, const Lattice& lattice,
                       std::size_t depth, const Settings& settings, Runtime& runtime,
                       double most_rules) {
  std::vector<std::pair<std::size_t, Item>> heads;
  std::size_t n_rules = 0;
  for (Item head = 0; head < vocabulary.size(); ++head) {
    const std::size_t size = store.size(head);
    if (size > 0) heads.emplace_back(size, head);
    n_rules += size;
  }
  if (heads.empty()) return {};
  // The largest go first, so that the threads finish together.
  std::sort(heads.rbegin(), heads.rend());
  std::size_t n_nodes_at_once = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(heads.size(), runtime.threads()); ++i) {
    n_nodes_at_once += heads[i].first;
  }
  const ScopedCharge graphs(runtime, as_double(n_nodes_at_once) * RuleGraph::kBytesPerNode);

  const BodyIndex index(vocabulary, lattice, runtime);
  const Preference preference(settings.prefer_test, settings.prefer_alpha);
  std::vector<SelectionWorker> workers(runtime.threads());
  runtime.begin_stage("Selecting rules", n_rules);
  std::atomic<std::size_t> n_found{settings.outstanding_only ? 0 : n_rules};
  const auto is_too_large = [&] { return as_double(n_found.load()) > most_rules; };
  const auto select = [&](std::size_t task, unsigned w) {
    if (is_too_large()) return;
    SelectionWorker& worker = workers[w];
    const std::size_t size = heads[task].first;
    const Item head = heads[task].second;
    const auto read = [&](auto visit) { store.for_each(head, visit); };
    worker.n_discriminating += count_discriminating(store, head, vocabulary, lattice, depth);
    if (settings.outstanding_only) {
      if (!worker.selector) {
        worker.selector = std::make_unique<Selector>(lattice, index, preference, runtime);
      }
      const std::size_t n_before = worker.found.size();
      for (const Selector::Candidate& candidate : worker.selector->select(size, read)) {
        if (candidate.is_outstanding) worker.found.push_back({candidate.rule, head});
      }
      n_found += worker.found.size() - n_before;
      if (!is_too_large())
        runtime.charge(as_double(worker.found.size() - n_before) * kBytesPerResult);
    } else {
      if (!settings.max_length) runtime.charge(as_double(size) * kBytesPerResult);
      read([&](const Rule& rule) { worker.found.push_back({rule, head}); });
    }
    runtime.advance(size);
  };
  // A head with well over a thread's share of the rules would otherwise end long after the rest.
  const auto n_leading = std::count_if(heads.begin(), heads.end(), [&](const auto& head) {
    return as_double(head.first * runtime.threads()) > 1.1 * as_double(n_rules);
  });
  runtime.for_each_helping(heads.size(), n_leading, as_double(n_rules) * 100, select);

  if (is_too_large()) return {{}, 0, true};
  Selection selection;
  for (const SelectionWorker& worker : workers) {
    selection.rules.insert(selection.rules.end(), worker.found.begin(), worker.found.end());
    selection.n_discriminating += worker.n_discriminating;
  }
  return selection;
}

SelectedScan::SelectedScan(const Search& search) {
  const auto& [vocabulary, settings, source, runtime] = search;
  const double bytes_before = runtime.bytes_left();
  for (std::size_t most_length = kAnyLength;; most_length = scan->lattice.max_length() - 1) {
    scan.reset();
    runtime.refund(bytes_before - runtime.bytes_left());
    scan = std::make_unique<Scan>(search, most_length);
    const bool may_stop_short = !settings.max_length && scan->lattice.max_length() > 0;
    selection =
        select_rules(*scan->store, vocabulary, scan->lattice, scan->depth, settings, runtime,
                     may_stop_short ? kMostRules : std::numeric_limits<double>::infinity());
    if (!selection.is_too_large) return;
  }
}

WrittenRules::WrittenRules(const std::vector<FoundRule>& rules, const Vocabulary& vocabulary,
                           const Lattice& lattice) {
  // The first conjunctions are the heads, one each, so a head's place is its item.
  std::vector<Item> places(vocabulary.size(), kNoItem);
  const auto place_of = [&](Item item) {
    if (places[item] == kNoItem) {
      places[item] = conjunctions.conditions.size();
      conjunctions.conditions.push_back(vocabulary[item].condition());
    }
    return places[item];
  };
  for (const FoundRule& found : rules) head.push_back(place_of(found.head));
  for (Item item = 0; item < conjunctions.conditions.size(); ++item) {
    conjunctions.rules.push_back({item});
  }
  for (std::size_t r = 0; r < rules.size(); ++r) {
    if (r == 0 || rules[r].rule.body != rules[r - 1].rule.body) {
      Conjunction& items = conjunctions.rules.emplace_back(lattice.items(rules[r].rule.body));
      std::sort(items.begin(), items.end(),
                [&](Item a, Item b) { return vocabulary[a].column < vocabulary[b].column; });
      std::transform(items.begin(), items.end(), items.begin(), place_of);
    }
    body.push_back(conjunctions.rules.size() - 1);
  }
}

SearchResult search_rules(const Search& search, const WriteText& write, double alpha) {
  SearchResult result;
  std::vector<std::uint32_t> ranks;
  {
    auto [scan, selection] = SelectedScan(search);
    scan->store.reset();
    result.depth = scan->depth;
    result.is_complete = scan->lattice.is_complete();
    result.n_discriminating = selection.n_discriminating;
    const Lattice& lattice = scan->lattice;
    std::vector<FoundRule>& rules = selection.rules;
    measure_coverage(search, lattice, result.depth, result);
    sort_by_body(rules, lattice.size());
    // Only the host can write, so it does that while the others start to weigh.
    result.evidence = weigh_found_rules(rules, search, lattice, result.corrections, [&] {
      result.rules = WrittenRules(rules, search.vocabulary, lattice);
      const Conjunctions& conjunctions = result.rules.conjunctions;
      ranks = rank_conjunctions(conjunctions, write(conjunctions, result.corrections[0]));
    });
  }
  sort_by_evidence(result, ranks, alpha, search.runtime);
  return result;
}

}  // namespace druid
