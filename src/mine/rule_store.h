#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/runtime.h"
#include "mine/lattice.h"

namespace druid {

// A rule whose head is known from where it is kept.
struct Rule {
  RuleCounts counts;
  BodyId body = kNoBody;
};

// The discriminating rules of each head. There can be hundreds of millions, so a rule takes three
// 32-bit words, and two more for its cases if the head's column has missing cells.
class RuleStore {
 public:
  // `bytes_per_rule` is charged on top of the storage, for what a rule will cost later.
  RuleStore(const Vocabulary& vocabulary, const Lattice& lattice, double bytes_per_rule,
            Runtime& runtime);

  // `with_cases` must be keeps_cases(head).
  void add(unsigned worker, Item head, BodyId body, RuleCounts counts, bool with_cases) {
    List& list = lists_[worker][head];
    if (list.next == list.end) add_block(list, with_cases);
    std::uint32_t* words = list.next;
    words[0] = body;
    write(counts.hits, words + 1);
    if (with_cases) write(counts.cases, words + 3);
    list.next += width(with_cases);
  }

  bool keeps_cases(Item head) const {
    return vocabulary_.missing_item(vocabulary_[head].column) != kNoItem;
  }
  std::size_t size(Item head) const;

  // Visits a head's rules, in no set order.
  template <typename Visit>
  void for_each(Item head, Visit visit) const {
    const bool with_cases = keeps_cases(head);
    for (const std::vector<List>& lists : lists_) {
      const List& list = lists[head];
      for (const Block& block : list.blocks) {
        const std::uint32_t* words = block.words.get();
        const std::uint32_t* end = &block == &list.blocks.back() ? list.next : words + block.size;
        for (; words != end; words += width(with_cases)) {
          const Counts cases =
              with_cases ? Counts::of(words[3], words[4]) : lattice_[words[0]].support;
          visit(Rule{{cases, Counts::of(words[1], words[2])}, words[0]});
        }
      }
    }
  }

 private:
  struct Block {
    std::unique_ptr<std::uint32_t[]> words;  // NOLINT(modernize-avoid-c-arrays): left unfilled
    std::size_t size;
  };
  struct List {
    std::uint32_t* next = nullptr;
    std::uint32_t* end = nullptr;
    std::vector<Block> blocks;
  };

  static std::size_t width(bool with_cases) { return with_cases ? 5 : 3; }
  static void write(Counts counts, std::uint32_t* words) {
    words[0] = static_cast<std::uint32_t>(counts[0]);
    words[1] = static_cast<std::uint32_t>(counts[1]);
  }
  void add_block(List& list, bool with_cases);

  const Vocabulary& vocabulary_;
  const Lattice& lattice_;
  double bytes_per_rule_;
  Runtime& runtime_;
  std::vector<std::vector<List>> lists_;  // By worker, then by head.
};

}  // namespace druid
