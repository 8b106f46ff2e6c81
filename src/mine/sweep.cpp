#include "mine/sweep.h"

#include <chrono>
#include <utility>

namespace druid {
namespace {

void copy_discriminating(const RuleStore& from, RuleStore& to, const Thresholds& thresholds,
                         const Vocabulary& vocabulary, const Lattice& lattice, double n_rules,
                         Runtime& runtime) {
  runtime.begin_stage("Filtering rules", vocabulary.size());
  runtime.for_each(vocabulary.size(), n_rules * 10, [&](std::size_t task, unsigned worker) {
    const auto head = static_cast<Item>(task);
    const bool with_cases = from.keeps_cases(head);
    from.for_each(head, [&](const Rule& rule) {
      if (lattice[rule.body].support.reaches(thresholds.min_rows) &&
          thresholds.is_discriminating(rule.counts)) {
        to.add({0, worker}, head, rule.body, rule.counts, with_cases);
      }
    });
    runtime.advance(1);
  });
}

}  // namespace

Sweep sweep(const Search& search, const std::vector<Thresholds>& grid) {
  const auto& [vocabulary, settings, source, runtime] = search;
  // The seconds since the last lap.
  auto lap = [last = std::chrono::steady_clock::now()]() mutable {
    const auto start = std::exchange(last, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last - start).count();
  };
  // The default depth depends on the size of the result at the loosest thresholds.
  const std::unique_ptr<Scan> loosest =
      settings.max_length ? std::make_unique<Scan>(search) : SelectedScan(search).scan;
  const Scan& scan = *loosest;
  const Lattice& lattice = scan.lattice;
  const RuleStore& all = *scan.store;
  Sweep result{{}, scan.depth, lap()};
  double n_rules = 0;
  for (Item head = 0; head < vocabulary.size(); ++head) n_rules += as_double(all.size(head));

  for (const Thresholds& thresholds : grid) {
    const double bytes_before = runtime.bytes_left();
    lap();
    RuleStore store(vocabulary, lattice, 0, runtime);
    copy_discriminating(all, store, thresholds, vocabulary, lattice, n_rules, runtime);
    const double seconds_filtering = lap();
    const Selection selection =
        select_rules(store, vocabulary, lattice, scan.depth, settings, runtime);
    result.points.push_back(
        {selection.n_discriminating, as_double(selection.rules.size()), seconds_filtering, lap()});
    runtime.refund(bytes_before - runtime.bytes_left());
    runtime.check();
  }
  return result;
}

}  // namespace druid
