#include "learn/near_misses.h"

#include <algorithm>

namespace druid::learn {

NearMisses::NearMisses(const ConditionCache& cache, const Rule& rule, const RowSet& rows)
    : data_(cache.data()),
      rows_(rows),
      label_(rule.label),
      conditions_(cache.rows_of(rule.body)),
      strictest_first_(conditions_),
      stopped_(conditions_.size()),
      candidates_(rows.n_words()) {
  std::sort(strictest_first_.begin(), strictest_first_.end(),
            [](const auto& a, const auto& b) { return a->n_failing > b->n_failing; });
  count_rows(nullptr);
}

void NearMisses::drop(std::size_t t) {
  const auto dropped = conditions_[t];
  conditions_.erase(conditions_.begin() + static_cast<std::ptrdiff_t>(t));
  stopped_.erase(stopped_.begin() + static_cast<std::ptrdiff_t>(t));
  strictest_first_.erase(std::find(strictest_first_.begin(), strictest_first_.end(), dropped));
  count_rows(dropped.get());
}

void NearMisses::count_rows(const ConditionRows* dropped) {
  list_candidates(dropped);
  for (const auto& condition : strictest_first_) sift_candidates(condition->failing);
  near_.resize(n_candidates_);
  for (std::size_t i = 0; i < near_.size(); ++i) {
    near_[i] = {candidates_[i].index, candidates_[i].near};
  }
  whole_ += data_.measure(near_, rows_, label_);
  for (std::size_t t = 0; t < conditions_.size(); ++t) {
    const Coverage stopped = data_.measure(near_, conditions_[t]->failing, label_);
    stopped_[t] += stopped;
    whole_ = whole_ - stopped;
  }
}

// Whole words are ruled out first: those in which two conditions pass no row.
void NearMisses::list_candidates(const ConditionRows* dropped) {
  RowSet words = dropped == nullptr ? RowSet::all(rows_.n_words()) : dropped->some_fail;
  for (std::size_t v = 0; v < divide_up(rows_.n_words(), kWordBits); ++v) {
    Word near = words.words()[v];
    Word failed = 0;
    for (const auto& condition : strictest_first_) {
      if (near == 0) break;
      const Word failing = ~condition->some_pass.words()[v];
      near &= ~(failing & failed);
      failed |= failing;
    }
    words.words()[v] = near;
  }
  const Word* uncounted = (dropped == nullptr ? rows_ : dropped->failing).words();
  Candidates* next = &candidates_[0];
  words.for_each([&](std::size_t w) { *next++ = {w, rows_.words()[w] & uncounted[w], 0}; });
  n_candidates_ = static_cast<std::size_t>(next - &candidates_[0]);
}

void NearMisses::sift_candidates(const RowSet& failing) {
  const Word* words = failing.words();
  Candidates* kept = &candidates_[0];
  for (const Candidates *from = kept, *end = from + n_candidates_; from != end; ++from) {
    const Word fails = words[from->index];
    const Word near = from->near & ~(fails & from->failed);
    *kept = {from->index, near, from->failed | fails};
    kept += static_cast<std::ptrdiff_t>(near != 0);
  }
  n_candidates_ = static_cast<std::size_t>(kept - &candidates_[0]);
}

}  // namespace druid::learn
