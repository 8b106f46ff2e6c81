#include "learn/rule_space.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace druid::learn {
namespace {

constexpr std::size_t kNone = static_cast<std::size_t>(-1);

struct Value {
  Level level;
  std::size_t row;
};

class RuleSpace {
 public:
  RuleSpace(const CompiledRules& rules, double budget, Runtime& runtime)
      : compiled_(rules), budget_(budget), runtime_(runtime) {
    const EncodedTable& table = rules.parts.front().table;
    std::vector<Level> levels(table.n_rows);
    for (const EncodedColumn& column : table.columns) {
      column.read(table.rows(), levels.data());
      std::set<Level> seen;
      std::vector<Value>& values = values_.emplace_back();
      for (std::size_t row = 0; row < levels.size(); ++row) {
        if (seen.insert(levels[row]).second) values.push_back({levels[row], row});
      }
    }
    example_.assign(values_.size(), kNone);
  }

  SpaceCheck find_overlap() {
    for (std::size_t a = 0; a < compiled_.rules.size() && budget_ >= 0; ++a) {
      runtime_.check();
      for (std::size_t b = 0; b < a && budget_ >= 0; ++b) {
        if (!satisfy_both(a, a, b) || !satisfy_both(b, a, b)) continue;
        // Failed pairs have left values behind, so it is filled again.
        example_.assign(values_.size(), kNone);
        return result(satisfy_both(a, a, b) && satisfy_both(b, a, b));
      }
    }
    return result(false);
  }

  SpaceCheck find_gap() {
    std::vector<std::size_t> all(compiled_.rules.size());
    std::iota(all.begin(), all.end(), 0);
    return result(escape(all, 0));
  }

 private:
  SpaceCheck result(bool found) {
    if (!found) return {budget_ < 0 ? Verdict::kUnknown : Verdict::kHolds, {}};
    std::replace(example_.begin(), example_.end(), kNone, std::size_t{0});
    return {Verdict::kFails, example_};
  }

  bool admits(std::size_t rule, std::size_t column, Level level) {
    --budget_;
    for (const Item item : compiled_.rules[rule]) {
      if (compiled_.conditions[item].column != column) continue;
      const std::vector<Level>& bounds = compiled_.conditions[item].bounds;
      return (std::upper_bound(bounds.begin(), bounds.end(), level) - bounds.begin()) % 2 == 1;
    }
    return true;
  }

  // Gives each column of `rule` a value that both `a` and `b` admit.
  bool satisfy_both(std::size_t rule, std::size_t a, std::size_t b) {
    for (const Item item : compiled_.rules[rule]) {
      const std::size_t column = compiled_.conditions[item].column;
      const auto shared = std::find_if(
          values_[column].begin(), values_[column].end(),
          [&](Value v) { return admits(a, column, v.level) && admits(b, column, v.level); });
      if (shared == values_[column].end()) return false;
      example_[column] = shared->row;
    }
    return true;
  }

  // The open column that most of the rules test, or none if one rule has no open column left.
  std::size_t column_to_split(const std::vector<std::size_t>& live) const {
    std::vector<double> uses(values_.size());
    const auto is_open = [&](Item item) {
      return example_[compiled_.conditions[item].column] == kNone;
    };
    for (const std::size_t rule : live) {
      const std::vector<Item>& body = compiled_.rules[rule];
      const auto n_open = static_cast<double>(std::count_if(body.begin(), body.end(), is_open));
      if (n_open == 0) return kNone;
      for (const Item item : body) {
        if (is_open(item)) uses[compiled_.conditions[item].column] += 1 / n_open;
      }
    }
    return std::max_element(uses.begin(), uses.end()) - uses.begin();
  }

  // Completes the example so that none of the `live` rules, which it satisfies so far, covers it.
  bool escape(const std::vector<std::size_t>& live, std::size_t depth) {
    constexpr std::size_t kDeepest = 2000;  // Keeps the recursion within the stack.
    if (live.empty()) return true;
    if (depth > kDeepest) budget_ = -1;
    const std::size_t column = column_to_split(live);
    if (column == kNone) return false;
    runtime_.check();
    std::set<std::vector<std::size_t>> tried;
    for (const Value value : values_[column]) {
      if (budget_ < 0) break;
      std::vector<std::size_t> rest;
      for (const std::size_t rule : live) {
        if (admits(rule, column, value.level)) rest.push_back(rule);
      }
      const auto [place, is_new] = tried.insert(std::move(rest));
      example_[column] = value.row;
      if (is_new && escape(*place, depth + 1)) return true;
    }
    example_[column] = kNone;
    return false;
  }

  const CompiledRules& compiled_;
  double budget_;
  Runtime& runtime_;
  std::vector<std::vector<Value>> values_;
  std::vector<std::size_t> example_;
};

}  // namespace

SpaceCheck check_space(const CompiledRules& rules, bool exclusive, double budget,
                       Runtime& runtime) {
  RuleSpace space(rules, budget, runtime);
  return exclusive ? space.find_overlap() : space.find_gap();
}

}  // namespace druid::learn
