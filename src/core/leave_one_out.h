#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/row_set.h"

namespace druid {

// The rows that pass some conditions, and those that pass all but each one. With the rows of each
// prefix and each suffix, leaving a condition out is one intersection.
class LeaveOneOut {
 public:
  // `passing(i)` gives the rows of each of n conditions. They and `rows` must outlast the use of
  // this. The first `n_unchanged` conditions are those of the last call.
  template <typename Passing>
  void assign(const RowSet& rows, std::size_t n, Passing passing, std::size_t n_unchanged = 0) {
    rows_ = &rows;
    passing_.resize(n);
    prefixes_.resize(std::max(prefixes_.size(), n));
    for (std::size_t i = 0; i < n; ++i) {
      passing_[i] = &passing(i);
      if (i >= n_unchanged) prefixes_[i].assign_intersection(before(i), *passing_[i]);
    }
  }

  const RowSet& with_all() const { return before(passing_.size()); }

  // Calls visit(i, rows) with each condition left out, from the last to the first.
  template <typename Visit>
  void for_each_without(Visit visit) {
    if (passing_.empty()) return;
    std::size_t i = passing_.size() - 1;
    visit(i, before(i));
    for (const RowSet* after = passing_[i]; i-- > 0; after = &suffix_) {
      without_.assign_intersection(before(i), *after);
      visit(i, without_);
      if (i > 0) suffix_.assign_intersection(*after, *passing_[i]);
    }
  }

 private:
  const RowSet& before(std::size_t i) const { return i == 0 ? *rows_ : prefixes_[i - 1]; }

  const RowSet* rows_ = nullptr;
  std::vector<const RowSet*> passing_;
  std::vector<RowSet> prefixes_;
  RowSet suffix_;
  RowSet without_;
};

}  // namespace druid
