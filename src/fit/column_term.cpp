#include "fit/column_term.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace druid::fit {
namespace {

constexpr std::size_t kMostCells = 48;

// Moves the codes that should leave the cell to its end, and returns how many stay and the gain.
std::pair<std::size_t, double> best_split(std::vector<Code>& cell, const std::vector<Sums>& tally,
                                          bool ordered, Gain gain, double least_gain) {
  Sums all;
  for (const Code code : cell) all += tally[code];
  if (!ordered) {
    const double level = all.step();
    const auto step = [&](Code code) {
      return Sums{tally[code].gradient - level * tally[code].curvature, tally[code].curvature}
          .step();
    };
    std::stable_sort(cell.begin(), cell.end(), [&](Code a, Code b) { return step(a) < step(b); });
  }
  // What the best of so many splits would gain by chance.
  const double n = as_double(cell.size());
  const double cut_chance = ordered ? 0 : 0.7 * (n - 2);
  const double lone_chance = 2 * std::log(n);
  double best = least_gain;
  std::size_t n_staying = cell.size();
  std::size_t lone = cell.size();
  Sums before;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const Sums own = tally[cell[i]];
    if (const double cut = gain(before, all - before, best + cut_chance) - cut_chance; cut > best) {
      best = cut;
      n_staying = i;
      lone = cell.size();
    }
    if (const double alone = gain(own, all - own, best + lone_chance) - lone_chance; alone > best) {
      best = alone;
      lone = i;
    }
    before += own;
  }
  if (lone == cell.size()) return {n_staying, best};
  const auto place = cell.begin() + static_cast<std::ptrdiff_t>(lone);
  std::rotate(place, place + 1, cell.end());
  return {cell.size() - 1, best};
}

}  // namespace

ColumnCells::ColumnCells(const Predictor& predictor)
    : predictor_(predictor), cells_(1, std::vector<Code>(predictor.n_codes())) {
  std::iota(cells_[0].begin(), cells_[0].end(), 0);
}

void ColumnCells::split_at(const Condition& condition) {
  const std::vector<Level>& bounds = condition.bounds;
  std::vector<std::vector<Code>> parts;
  for (const std::vector<Code>& cell : cells_) {
    std::vector<std::vector<Code>> sides(bounds.size() + 1);
    for (const Code code : cell) {
      const std::size_t side =
          std::upper_bound(bounds.begin(), bounds.end(), code) - bounds.begin();
      sides[predictor_.role().ordered ? side : side % 2].push_back(code);
    }
    for (std::vector<Code>& side : sides) {
      if (!side.empty()) parts.push_back(std::move(side));
    }
  }
  if (!parts.empty()) cells_ = std::move(parts);
}

double ColumnCells::split_while_gaining(const std::vector<Sums>& tally, Gain gain,
                                        double least_gain) {
  double surplus = 0;
  std::vector<std::size_t> open(size());
  std::iota(open.begin(), open.end(), 0);
  for (std::size_t i = 0; i < open.size() && size() < kMostCells; ++i) {
    std::vector<Code>& cell = cells_[open[i]];
    const auto [n_staying, gained] =
        best_split(cell, tally, predictor_.role().ordered, gain, least_gain);
    if (n_staying == cell.size()) continue;
    std::vector<Code> leaving(cell.begin() + static_cast<std::ptrdiff_t>(n_staying), cell.end());
    cell.resize(n_staying);
    open.insert(open.end(), {open[i], size()});
    cells_.push_back(std::move(leaving));
    surplus += gained - least_gain;
  }
  return surplus;
}

Term ColumnCells::term(bool has_own_level, bool missing_stands_apart, double ridge) const {
  std::vector<std::pair<double, std::size_t>> by_size;
  for (std::size_t cell = 0; cell < size(); ++cell) {
    double rows = 0;
    for (const Code code : cells_[cell]) rows += predictor_.rows_of(code);
    by_size.emplace_back(-rows, cell);
  }
  std::sort(by_size.begin(), by_size.end());
  Term term;
  term.codes = predictor_.codes();
  term.ridge = ridge;
  Code slot = has_own_level ? 1 : 0;
  term.slots.assign(predictor_.n_codes() + 1, slot);
  for (const auto& [rows, cell] : by_size) {
    for (const Code code : cells_[cell]) term.slots[code] = slot;
    ++slot;
  }
  if (missing_stands_apart && predictor_.rows_of(predictor_.n_codes()) > 0)
    term.slots.back() = slot;
  return term;
}

void ColumnCells::split_coarsely() {
  for (const Code code : predictor_.coarse().first_codes) split_at({0, {0, code}});
}

bool has_line(const Predictor& predictor) {
  return !predictor.centres().empty() && predictor.n_codes() > 2;
}

Term line_term(const Predictor& predictor, double ridge) {
  const Code n = predictor.n_codes();
  const auto average = [&](auto of) {
    double sum = 0;
    double rows = 0;
    for (Code code = 0; code < n; ++code) {
      if (!std::isfinite(predictor.centres()[code])) continue;
      sum += predictor.rows_of(code) * of(predictor.centres()[code]);
      rows += predictor.rows_of(code);
    }
    return sum / rows;
  };
  const double mean = average([](double x) { return x; });
  const double spread = average([&](double x) { return std::abs(x - mean); });
  Term term;
  term.codes = predictor.codes();
  term.ridge = ridge;
  term.slots.assign(n, 1);
  term.slots.push_back(predictor.rows_of(n) > 0 ? 2 : 0);
  for (const double centre : predictor.centres()) {
    const double score = (centre - mean) / spread;
    term.values.push_back(std::isfinite(score) ? static_cast<float>(score) : 0);
  }
  term.values.push_back(1);
  return term;
}

}  // namespace druid::fit
