#include "core/number_tally.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "core/dictionary.h"

namespace druid {
namespace {

// Calls visit(number, rows) for every `step`-th cell, if it is known, until is_done().
template <typename Visit, typename IsDone>
void for_each_number(const std::vector<NumberCells>& parts, std::size_t step, Runtime& runtime,
                     Visit visit, IsDone is_done) {
  for (const NumberCells& part : parts) {
    const int* integers = part.cells.integers;
    for (std::size_t row = 0; row < part.n_rows && !is_done();) {
      for (const std::size_t end = std::min(row + kReadRows, part.n_rows); row < end; row += step) {
        const double rows = part.frequencies == nullptr ? 1 : part.frequencies[row];
        if (rows == 0 || (integers != nullptr && integers[row] == Cells::kMissingInteger)) continue;
        // Adding zero turns -0 into 0.
        const double number = integers != nullptr ? integers[row] : part.cells.doubles[row] + 0.0;
        if (!std::isnan(number)) visit(number, rows);
      }
      runtime.check();
    }
  }
}

bool never() { return false; }

std::uint64_t bits_of(double number) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof bits);
  return bits;
}

// A long tally is first sorted by radix on its numbers' leading bits, which leaves few to compare.
void sort_tally(std::vector<NumberCount>& tally) {
  const auto is_lower = [](const NumberCount& a, const NumberCount& b) {
    return a.number < b.number;
  };
  constexpr unsigned kDigitBits = 11;
  constexpr unsigned kLeadBits = 3 * kDigitBits;
  constexpr std::size_t kDigits = std::size_t{1} << kDigitBits;
  if (tally.size() < kDigits) {
    std::sort(tally.begin(), tally.end(), is_lower);
    return;
  }
  const auto lead = [](const NumberCount& count) {
    // As integers, these are in the order of the numbers.
    const std::uint64_t flipped = count.number < 0 ? ~std::uint64_t{0} : std::uint64_t{1} << 63U;
    return (bits_of(count.number) ^ flipped) >> (64 - kLeadBits);
  };
  std::vector<NumberCount> moved(tally.size());
  for (unsigned shift = 0; shift < kLeadBits; shift += kDigitBits) {
    const auto digit = [&](const NumberCount& count) { return (lead(count) >> shift) % kDigits; };
    std::array<std::size_t, kDigits + 1> starts{};
    for (const NumberCount& count : tally) ++starts[digit(count) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const NumberCount& count : tally) moved[starts[digit(count)]++] = count;
    tally.swap(moved);
  }
  for (auto first = tally.begin(); first != tally.end();) {
    const auto end = std::find_if(first + 1, tally.end(), [&](const NumberCount& count) {
      return lead(count) != lead(*first);
    });
    if (end - first > 1) std::sort(first, end, is_lower);
    first = end;
  }
}

template <typename IsWanted>
std::vector<NumberCount> tally_wanted(const std::vector<NumberCells>& parts, double most,
                                      Runtime& runtime, IsWanted is_wanted) {
  Dictionary dictionary;
  std::vector<NumberCount> tally;
  const auto add = [&](double number, double rows) {
    if (!is_wanted(number)) return;
    const std::uint32_t id = dictionary.id(bits_of(number));
    if (id == tally.size()) tally.push_back({number, 0});
    tally[id].rows += rows;
  };
  for_each_number(parts, 1, runtime, add, [&] { return as_double(tally.size()) > most; });
  dictionary = Dictionary();  // The sort needs the room.
  sort_tally(tally);
  return tally;
}

}  // namespace

std::vector<NumberCount> tally_numbers(const std::vector<NumberCells>& parts, double most,
                                       Runtime& runtime) {
  return tally_wanted(parts, most, runtime, [](double /*number*/) { return true; });
}

std::vector<NumberCount> sketch_numbers(const std::vector<NumberCells>& parts, Runtime& runtime) {
  constexpr unsigned kBits = 15;
  constexpr std::size_t kBuckets = std::size_t{1} << kBits;
  std::vector<NumberCount> tally = tally_numbers(parts, kBuckets, runtime);
  if (tally.size() <= kBuckets) return tally;

  const auto bucket = [](double number) {
    const std::uint64_t bits = bits_of(number) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32U) * 0xd6e8feb86659fd93 >> (64 - kBits);
  };
  std::vector<double> loads(kBuckets);
  for_each_number(
      parts, 1, runtime, [&](double number, double rows) { loads[bucket(number)] += rows; }, never);
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  // Each bucket is taken with a chance in proportion to its rows, by systematic sampling.
  const double step = std::max(total / kBuckets * std::clamp(total / kBuckets, 4.0, 64.0), 1.0);
  std::vector<double> scales(kBuckets);
  double passed = step / 2;
  for (std::size_t b = 0; b < kBuckets; ++b) {
    const double load = std::min(loads[b], step);
    if (passed += load; passed < step) continue;
    passed -= step;
    scales[b] = step / load;
  }
  tally = tally_wanted(parts, std::numeric_limits<double>::infinity(), runtime,
                       [&](double number) { return scales[bucket(number)] > 0; });
  for (NumberCount& count : tally) count.rows *= scales[bucket(count.number)];
  return tally;
}

// The buckets divide the bulk of a sample evenly. A poor sample costs time, never exactness.
RankFinder::RankFinder(std::vector<NumberCells> parts, Runtime& runtime)
    : parts_(std::move(parts)), below_(kBuckets + 1) {
  std::size_t n_rows = 0;
  for (const NumberCells& part : parts_) n_rows += part.n_rows;
  constexpr std::size_t kSampled = 512;
  std::vector<double> sample;
  const auto add_to_sample = [&](double number, double /*rows*/) {
    if (std::isfinite(number)) sample.push_back(number);
  };
  for_each_number(parts_, n_rows / kSampled + 1, runtime, add_to_sample, never);
  if (!sample.empty()) {
    std::sort(sample.begin(), sample.end());
    const std::size_t margin = sample.size() / 64;
    low_ = sample[margin];
    scale_ = kBuckets / (sample[sample.size() - 1 - margin] - low_);
  }
  if (!std::isnormal(scale_)) scale_ = 1;
  const auto add = [&](double number, double rows) { below_[bucket(number) + 1] += rows; };
  for_each_number(parts_, 1, runtime, add, never);
  std::partial_sum(below_.begin(), below_.end(), below_.begin());
}

std::size_t RankFinder::bucket(double number) const {
  return static_cast<unsigned>(std::min(std::max((number - low_) * scale_, 0.0), kBuckets - 1.0));
}

std::vector<RankFinder::Ranked> RankFinder::find(const std::vector<double>& ranks,
                                                 Runtime& runtime) const {
  if (ranks.empty()) return {};
  std::vector<char> is_wanted(kBuckets);
  for (const double rank : ranks) {
    is_wanted.at(std::lower_bound(below_.begin(), below_.end(), rank) - below_.begin() - 1) = 1;
  }
  const std::vector<NumberCount> tally =
      tally_wanted(parts_, std::numeric_limits<double>::infinity(), runtime,
                   [&](double number) { return is_wanted[bucket(number)] != 0; });

  std::vector<Ranked> ranked;
  ranked.reserve(tally.size());
  for (const NumberCount& count : tally) {
    const double next = ranked.empty() ? 0 : ranked.back().below + ranked.back().rows;
    ranked.push_back({count.number, std::max(next, below_[bucket(count.number)]), count.rows});
  }
  std::vector<Ranked> found;
  found.reserve(ranks.size());
  for (const double rank : ranks) {
    found.push_back(*std::partition_point(ranked.begin(), ranked.end(), [rank](const Ranked& at) {
      return at.below + at.rows < rank;
    }));
  }
  return found;
}

std::vector<NumberCount> RankFinder::around(const std::vector<double>& points, std::size_t n,
                                            Runtime& runtime) const {
  std::vector<char> is_wanted(kBuckets);
  const auto want = [&](std::size_t b) -> std::size_t {
    is_wanted[b] = 1;
    return below_[b + 1] > below_[b] ? 1 : 0;
  };
  // Most buckets hold many numbers, so one on each side is tried first.
  for (std::size_t reach = 1;; reach = n) {
    for (const double point : points) {
      const std::size_t own = bucket(point);
      want(own);
      for (std::size_t b = own, held = 0; b > 0 && held < reach;) held += want(--b);
      for (std::size_t b = own, held = 0; b + 1 < kBuckets && held < reach;) held += want(++b);
    }
    std::vector<NumberCount> tally =
        tally_wanted(parts_, std::numeric_limits<double>::infinity(), runtime,
                     [&](double number) { return is_wanted[bucket(number)] != 0; });
    const auto has_enough = [&](double point) {
      const auto is_below = [&](const NumberCount& count) { return count.number < point; };
      const std::size_t at =
          std::partition_point(tally.begin(), tally.end(), is_below) - tally.begin();
      if (at < n || at + n > tally.size()) return false;
      const auto first = is_wanted.begin() + static_cast<int>(bucket(tally[at - n].number));
      const auto last = is_wanted.begin() + static_cast<int>(bucket(tally[at + n - 1].number));
      return std::find(first, last, 0) == last;
    };
    if (reach >= n || std::all_of(points.begin(), points.end(), has_enough)) return tally;
  }
}

}  // namespace druid
