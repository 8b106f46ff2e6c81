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

void RuleStore::add_block(List& list, bool with_cases) {
  constexpr std::size_t kMostDoublings = 11;
  const std::size_t n_rules = std::size_t{2} << std::min(list.blocks.size(), kMostDoublings);
  const std::size_t size = n_rules * width(with_cases);
  runtime_.charge(as_double(size * sizeof(std::uint32_t) + 2 * sizeof(Block)) +
                  as_double(n_rules) * bytes_per_rule_);
  list.blocks.push_back({nullptr, size});
  list.blocks.back().words.reset(new std::uint32_t[size]);
  list.next = list.blocks.back().words.get();
  list.end = list.next + size;
}

std::size_t RuleStore::size(Item head) const {
  std::size_t words = 0;
  for (const std::vector<List>& lists : lists_) {
    for (const Block& block : lists[head].blocks) words += block.size;
    words -= lists[head].end - lists[head].next;
  }
  return words / width(keeps_cases(head));
}

}  // namespace druid
