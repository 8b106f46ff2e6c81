#include "learn/condition_rows.h"

#include <algorithm>
#include <utility>

namespace druid::learn {

namespace {

RowSet occupied_words(const RowSet& rows) {
  RowSet occupied(rows.n_words());
  for (std::size_t first = 0; first < rows.n_words(); first += kWordBits) {
    Word marks = 0;
    for (std::size_t w = std::min(first + kWordBits, rows.n_words()); w-- > first;) {
      marks = 2 * marks + static_cast<Word>(rows.words()[w] != 0);
    }
    occupied.words()[first / kWordBits] = marks;
  }
  return occupied;
}

}  // namespace

ConditionRows::ConditionRows(const RowSet& passing, const RowSet& all)
    : failing(RowSet(all) -= passing),
      n_failing(failing.count()),
      some_pass(occupied_words(passing)),
      some_fail(occupied_words(failing)) {}

SparseRows common_rows(const BodyRows& conditions, const RowSet& all) {
  RowSet occupied = RowSet::all(all.n_words());
  for (const auto& condition : conditions) occupied &= condition->some_pass;
  SparseRows common;
  common.reserve(occupied.count());
  occupied.for_each([&](std::size_t w) {
    Word bits = all.words()[w];
    for (const auto& condition : conditions) bits &= ~condition->failing.words()[w];
    if (bits != 0) common.push_back({w, bits});
  });
  common.shrink_to_fit();
  return common;
}

ConditionCache::ConditionCache(const TrainingSet& data, const std::vector<Rule>& rules,
                               Runtime& runtime)
    : data_(data) {
  std::map<Condition, std::size_t> n_uses;
  for (const Rule& rule : rules) {
    for (const Condition& condition : rule.body) ++n_uses[condition];
  }
  std::vector<std::pair<std::size_t, Condition>> ranked;
  for (const auto& [condition, n] : n_uses) {
    if (n > 1) ranked.emplace_back(n, condition);
  }
  std::sort(ranked.rbegin(), ranked.rend());
  constexpr std::size_t kMostKept = 1024;
  ranked.resize(std::min(ranked.size(), kMostKept));
  runtime.charge(data.set_bytes() * static_cast<double>(ranked.size()));
  for (const auto& [n, condition] : ranked) {
    runtime.check();
    kept_.emplace(condition, std::make_shared<ConditionRows>(data.rows_of(condition), data.all()));
  }
}

BodyRows ConditionCache::rows_of(const Body& body) const {
  BodyRows rows;
  rows.reserve(body.size());
  for (const Condition& condition : body) {
    const auto kept = kept_.find(condition);
    rows.push_back(kept != kept_.end()
                       ? kept->second
                       : std::make_shared<ConditionRows>(data_.rows_of(condition), data_.all()));
  }
  return rows;
}

}  // namespace druid::learn
