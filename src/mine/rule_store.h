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

  // The task that finds some rules.
  struct Batch {
    std::uint32_t number = 0;
    unsigned worker = 0;
  };

  // `with_cases` must be keeps_cases(head).
  void add(Batch batch, Item head, BodyId body, RuleCounts counts, bool with_cases) {
    List& list = lists_[batch.worker][head];
    if (list.next == list.end || list.batch != batch.number) {
      start_run(list, batch.number, with_cases);
    }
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

  // Visits a head's rules batch by batch. Selection is quickest when like bodies are neighbours.
  template <typename Visit>
  void for_each(Item head, Visit visit) const {
    const bool with_cases = keeps_cases(head);
    for (const Run& run : sorted_runs(head)) {
      for (const std::uint32_t* words = run.first; words != run.end; words += width(with_cases)) {
        const Counts cases =
            with_cases ? Counts::of(words[3], words[4]) : lattice_[words[0]].support;
        visit(Rule{{cases, Counts::of(words[1], words[2])}, words[0]});
      }
    }
  }

 private:
  using Block = std::unique_ptr<std::uint32_t[]>;  // NOLINT(modernize-avoid-c-arrays): unfilled
  // The rules of one batch in one block.
  struct Run {
    const std::uint32_t* first;
    const std::uint32_t* end;
    std::uint32_t batch;
  };
  struct List {
    std::uint32_t* next = nullptr;
    std::uint32_t* end = nullptr;
    std::uint32_t batch = 0;
    const std::uint32_t* first = nullptr;  // Of the open run.
    std::vector<Run> closed;
    std::vector<Block> blocks;

    Run open() const { return {first, next, batch}; }
  };

  static std::size_t width(bool with_cases) { return with_cases ? 5 : 3; }
  static void write(Counts counts, std::uint32_t* words) {
    words[0] = static_cast<std::uint32_t>(counts[0]);
    words[1] = static_cast<std::uint32_t>(counts[1]);
  }
  void start_run(List& list, std::uint32_t batch, bool with_cases);
  std::vector<Run> sorted_runs(Item head) const;

  const Vocabulary& vocabulary_;
  const Lattice& lattice_;
  double bytes_per_rule_;
  Runtime& runtime_;
  std::vector<std::vector<List>> lists_;  // By worker, then by head.
};

}  // namespace druid
