#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/condition.h"

namespace druid::fit {

// A condition with the price of its split (see axis.h).
struct Clause {
  Condition condition;
  double price = 0;
};

// Its *merit* is half its gain less its price: about minus the log of its adjusted p-value.
struct Rule {
  std::vector<Clause> body;
  Clause head;
  double gain = 0;
  double price = std::numeric_limits<double>::infinity();

  double merit() const { return merit_with(gain); }
  double merit_with(double other_gain) const { return other_gain / 2 - price; }
  bool exists() const { return !head.condition.bounds.empty(); }

  std::vector<Condition> body_conditions() const {
    std::vector<Condition> conditions;
    conditions.reserve(body.size() + 1);
    for (const Clause& clause : body) conditions.push_back(clause.condition);
    std::sort(conditions.begin(), conditions.end());
    return conditions;
  }
  // In the order of their columns, with the head among them.
  std::vector<Condition> conditions() const {
    std::vector<Condition> all = body_conditions();
    all.insert(std::upper_bound(all.begin(), all.end(), head.condition), head.condition);
    return all;
  }
  std::vector<std::uint32_t> columns() const {
    std::vector<std::uint32_t> used;
    for (const Condition& condition : conditions()) used.push_back(condition.column);
    return used;
  }
  bool uses(std::uint32_t column) const {
    return head.condition.column == column ||
           std::any_of(body.begin(), body.end(),
                       [&](const Clause& clause) { return clause.condition.column == column; });
  }
  Rule without(std::size_t clause) const {
    Rule shorter = *this;
    shorter.body.erase(shorter.body.begin() + static_cast<std::ptrdiff_t>(clause));
    return shorter;
  }
  // For a rule whose head is just one more condition: the place after the body's is the head's.
  Rule without_any(std::size_t place) const {
    Rule shorter = without(std::min(place, body.size() - 1));
    if (place == body.size()) shorter.head = body.back();
    shorter.gain = 0;
    return shorter;
  }
};

inline bool is_same(const std::vector<Condition>& a, const std::vector<Condition>& b) {
  return !(a < b) && !(b < a);
}

inline void sort_by_merit(std::vector<Rule>& rules) {
  std::stable_sort(rules.begin(), rules.end(),
                   [](const Rule& a, const Rule& b) { return a.merit() > b.merit(); });
}

}  // namespace druid::fit
