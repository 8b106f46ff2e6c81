#pragma once

#include <cstddef>
#include <vector>

#include "core/condition.h"
#include "fit/axis.h"

namespace druid::fit {

struct Role {
  bool ordered = false;
  bool in_bodies = true;
  bool in_heads = true;
};

// A column as the search holds it: a byte for each row. Its codes are the levels that have rows,
// and the code after the last is a missing cell. Conditions in src/fit are on codes.
class Predictor {
 public:
  Predictor() = default;
  // `level_rows` has the missing level last. Unordered levels must be in a fixed order, such as
  // that of their labels, since it breaks ties.
  Predictor(const EncodedColumn& column, const std::vector<double>& level_rows, Role role);

  const Role& role() const { return role_; }
  Code n_codes() const { return static_cast<Code>(axes_.fine.size); }
  const Axis& fine() const { return axes_.fine; }
  const Axis& coarse() const { return axes_.coarse; }
  const std::vector<Code>& level_codes() const { return level_codes_; }
  double rows_of(Code code) const { return code_rows_[code]; }
  // A number that stands for each code, if the column has numbers.
  const std::vector<double>& centres() const { return centres_; }

  void set_codes(std::vector<Code> codes);
  const Code* codes() const { return codes_.data(); }
  const Code* coarse_codes() const {
    return coarse_codes_.empty() ? codes() : coarse_codes_.data();
  }

  // The same condition on the column's levels. With `names_values`, one that holds at a single
  // value says so; otherwise it is left open at the ends of the range.
  Condition in_levels(const Condition& condition, bool names_values) const;

 private:
  void code_in_order(const EncodedColumn& column, const std::vector<double>& level_rows);
  void code_by_frequency(const std::vector<double>& level_rows);

  Role role_;
  Axes axes_;
  std::vector<Code> level_codes_;
  std::vector<double> code_rows_;
  std::vector<Level> first_levels_;  // Ordered: of each code, and of the missing one.
  std::vector<bool> is_one_value_;
  std::vector<double> centres_;
  std::vector<Code> codes_;
  std::vector<Code> coarse_codes_;
};

bool holds_at(const Condition& condition, Level level);

// The levels below `end` for which `is_in` holds.
template <typename IsIn>
std::vector<Level> bounds_where(Level end, IsIn is_in) {
  std::vector<Level> bounds;
  for (Level level = 0; level <= end; ++level) {
    if ((level < end && is_in(level)) != (bounds.size() % 2 == 1)) bounds.push_back(level);
  }
  return bounds;
}

}  // namespace druid::fit
