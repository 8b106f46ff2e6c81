#include "mine/rule_store.h"

#include <algorithm>

namespace druid {

RuleStore::RuleStore(const Vocabulary& vocabulary, const Lattice& lattice, double bytes_per_rule,
                     Runtime& runtime)
    : vocabulary_(vocabulary),
      lattice_(lattice),
      bytes_per_rule_(bytes_per_rule),
      runtime_(runtime),
      lists_(runtime.threads()) {
  runtime.charge(as_double(lists_.size() * vocabulary.size() * sizeof(List)));
  for (std::vector<List>& lists : lists_) lists.resize(vocabulary.size());
}

void RuleStore::start_run(List& list, std::uint32_t batch, bool with_cases) {
  if (list.first != nullptr) {
    if (list.closed.size() == list.closed.capacity()) {
      runtime_.charge(as_double((list.closed.size() + 1) * sizeof(Run)));
    }
    list.closed.push_back(list.open());
  }
  if (list.next == list.end) {
    constexpr std::size_t kMostDoublings = 11;
    const std::size_t n_rules = std::size_t{2} << std::min(list.blocks.size(), kMostDoublings);
    const std::size_t size = n_rules * width(with_cases);
    runtime_.charge(as_double(size * sizeof(std::uint32_t) + 4 * sizeof(Block)) +
                    as_double(n_rules) * bytes_per_rule_);
    list.blocks.emplace_back().reset(new std::uint32_t[size]);
    list.next = list.blocks.back().get();
    list.end = list.next + size;
  }
  list.first = list.next;
  list.batch = batch;
}

std::vector<RuleStore::Run> RuleStore::sorted_runs(Item head) const {
  std::vector<Run> runs;
  for (const std::vector<List>& lists : lists_) {
    const List& list = lists[head];
    if (list.first == nullptr) continue;
    runs.insert(runs.end(), list.closed.begin(), list.closed.end());
    runs.push_back(list.open());
  }
  std::stable_sort(runs.begin(), runs.end(),
                   [](const Run& a, const Run& b) { return a.batch < b.batch; });
  return runs;
}

std::size_t RuleStore::size(Item head) const {
  std::size_t words = 0;
  for (const std::vector<List>& lists : lists_) {
    for (const Run& run : lists[head].closed) words += run.end - run.first;
    words += lists[head].next - lists[head].first;
  }
  return words / width(keeps_cases(head));
}

}  // namespace druid
