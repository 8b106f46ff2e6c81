#include "core/exact_tests.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/counts.h"

namespace druid {
namespace {

// As in fisher.test(), a table this little likelier than the observed one counts as equally likely.
constexpr double kTieRatio = 1 + 1e-7;

// Probabilities are written as in Loader (2000), "Fast and accurate computation of binomial
// probabilities": the large terms of the log factorials cancel on paper instead of in rounding.

double stirling_series(double n) {
  constexpr double kTwoPi = 6.283185307179586;
  const double r = 1 / (n * n);
  return std::log(kTwoPi * n) / 2 +
         (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / n;
}

constexpr std::size_t kTabled = 4096;

std::array<double, kTabled> tabulate_factorial_rest() noexcept {
  constexpr std::size_t kFirstBySeries = 16;
  std::array<double, kTabled> table{};
  double factorial = 1;
  for (std::size_t i = 1; i < kTabled; ++i) {
    const auto n = static_cast<double>(i);
    if (i < kFirstBySeries) factorial *= n;
    table[i] = i < kFirstBySeries ? std::log(factorial / std::pow(n, n)) + n : stirling_series(n);
  }
  return table;
}

const std::array<double, kTabled> kFactorialRest = tabulate_factorial_rest();

// log(n!) less n log(n) - n.
double factorial_rest(std::int64_t n) {
  return n < std::int64_t{kTabled} ? kFactorialRest[n] : stirling_series(as_double(n));
}

// What a cell takes from a log probability when it holds `count`, `excess` more than expected.
double cell_cost(std::int64_t count, double excess) {
  if (count == 0) return -excess;
  const double x = as_double(count);
  return factorial_rest(count) - x * std::log1p(-excess / x) - excess;
}

// a * b - c * d, with no rounding before the subtraction.
double cross_difference(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d) {
  const Wide left = Wide{a} * b;
  const Wide right = Wide{c} * d;
  const Wide size = left >= right ? left - right : right - left;
  const double value = size >> 63U == 0 ? as_double(size) : static_cast<double>(size);
  return left >= right ? value : -value;
}

// The sum of a tail over its first term. Both distributions are log-concave: ratios only fall along
// a tail, so a geometric series bounds what is left.
template <typename Ratio>
double tail_sum(std::int64_t x, int direction, double precision, Ratio step_ratio) {
  double term = 1;
  double sum = 1;
  for (;; x += direction) {
    const double ratio = step_ratio(x, direction);
    term *= ratio;
    sum += term;
    if (term <= precision * sum * (1 - ratio)) return sum;
  }
}

// The hits among a sample's cases, at a reference's rate.
class Binomial {
 public:
  Binomial(std::uint64_t cases, Sample reference)
      : n_(static_cast<std::int64_t>(cases)),
        reference_(reference),
        odds_(as_double(reference.hits) / as_double(reference.cases - reference.hits)) {}

  double probability(std::int64_t x) const {
    const double excess =
        cross_difference(x, reference_.cases, n_, reference_.hits) / as_double(reference_.cases);
    return std::exp(factorial_rest(n_) - cell_cost(x, excess) - cell_cost(n_ - x, -excess));
  }
  // The probability of the next value in `direction` over that of x.
  double operator()(std::int64_t x, int direction) const {
    return direction > 0 ? as_double(n_ - x) * odds_ / as_double(x + 1)
                         : as_double(x) / (as_double(n_ - x + 1) * odds_);
  }

 private:
  std::int64_t n_;
  Sample reference_;
  double odds_;
};

// The tables of two strata that share all their margins with the observed one, which is table 0.
// From one to the next, four cells gain a row and four lose one.
class SharedMargins {
 public:
  SharedMargins(Stratum a, Stratum b)
      : gaining_{hits(a[0]), misses(a[1]), misses(b[0]), hits(b[1])},
        losing_{misses(a[0]), hits(a[1]), hits(b[0]), misses(b[1])} {}

  // The probability of the next table in `direction` over that of table x.
  double operator()(std::int64_t x, int direction) const {
    const double moved = as_double(x * direction);
    return direction > 0 ? product(losing_, -moved) / product(gaining_, moved + 1)
                         : product(gaining_, -moved) / product(losing_, moved + 1);
  }

 private:
  using Cells = std::array<double, 4>;

  static double hits(Sample sample) { return as_double(sample.hits); }
  static double misses(Sample sample) { return as_double(sample.cases - sample.hits); }
  static double product(const Cells& cells, double added) {
    return ((cells[0] + added) * (cells[1] + added)) * ((cells[2] + added) * (cells[3] + added));
  }

  Cells gaining_;
  Cells losing_;
};

}  // namespace

double binomial_central_mass(Sample sample, Sample reference) {
  const std::uint64_t observed = sample.hits * reference.cases;
  const std::uint64_t expected = sample.cases * reference.hits;
  if (observed == expected) return 0;
  const Binomial binomial(sample.cases, reference);
  const int inward = observed > expected ? -1 : 1;
  const std::uint64_t gap = std::max(observed, expected) - std::min(observed, expected);
  auto x = static_cast<std::int64_t>(sample.hits);
  const double first = binomial.probability(x);
  double term = 1;
  double sum = 0;
  for (std::uint64_t moved = reference.cases; moved / 2 < gap; moved += reference.cases) {
    term *= binomial(x, inward);
    sum += term;
    x += inward;
  }
  return first * sum;
}

double binomial_deviation_p(Sample sample, Sample reference, double precision) {
  const Wide observed = Wide{sample.hits} * reference.cases;
  const Wide expected = Wide{sample.cases} * reference.hits;
  if (observed == expected) return 1;

  const Binomial binomial(sample.cases, reference);
  const auto tail = [&](std::int64_t x, int direction) {
    if (x > static_cast<std::int64_t>(sample.cases)) return 0.0;
    return binomial.probability(x) * tail_sum(x, direction, precision, binomial);
  };
  const int direction = observed > expected ? 1 : -1;
  double p = tail(static_cast<std::int64_t>(sample.hits), direction);
  if (2 * expected >= observed) {
    const Wide mirror = 2 * expected - observed + (direction > 0 ? 0 : reference.cases - 1);
    p += tail(static_cast<std::int64_t>(mirror / reference.cases), -direction);
  }
  return std::min(p, 1.0);
}

FisherTest::FisherTest(Sample a, Sample b) {
  // Tables that mirror each other take one form, so that their p-values agree to the last bit.
  const auto in_order = [](Sample x, Sample y) {
    if (std::tie(y.cases, y.hits) < std::tie(x.cases, x.hits)) std::swap(x, y);
    return std::make_tuple(x.hits + y.hits, x.hits, x.cases, y.cases);
  };
  std::tie(all_hits_, observed_, cases_, other_cases_) =
      std::min(in_order(a, b), in_order({a.cases - a.hits, a.cases}, {b.cases - b.hits, b.cases}));
  if (all_hits_ == 0 || cases_ == 0) return;
  const std::int64_t total = cases_ + other_cases_;
  log_margins_ = factorial_rest(cases_) + factorial_rest(other_cases_) + factorial_rest(all_hits_) +
                 factorial_rest(total - all_hits_) - factorial_rest(total);
  log_observed_ = log_probability(observed_);
}

double FisherTest::log_probability(std::int64_t x) const {
  const std::int64_t total = cases_ + other_cases_;
  const double excess = cross_difference(x, total, cases_, all_hits_) / as_double(total);
  return log_margins_ - cell_cost(x, excess) - cell_cost(cases_ - x, -excess) -
         cell_cost(all_hits_ - x, -excess) - cell_cost(other_cases_ - all_hits_ + x, excess);
}

// The probability of the next table in `direction` over that of table x.
double FisherTest::step_ratio(std::int64_t x, int direction) const {
  const std::int64_t rest = other_cases_ - all_hits_ + x;
  return direction > 0 ? as_double(cases_ - x) * as_double(all_hits_ - x) /
                             (as_double(x + 1) * as_double(rest + 1))
                       : as_double(x) * as_double(rest) /
                             (as_double(cases_ - x + 1) * as_double(all_hits_ - x + 1));
}

double FisherTest::central_mass() const {
  const int inward = step_ratio(observed_, 1) > 1 ? 1 : -1;
  double term = step_ratio(observed_, inward);
  double sum = 0;
  for (std::int64_t x = observed_ + inward; term > kTieRatio; x += inward) {
    sum += term;
    term *= step_ratio(x, inward);
  }
  return std::exp(log_observed_) * sum;
}

double FisherTest::most_log_p() const {
  return log_observed_ + std::log(as_double(std::min(cases_, all_hits_) + 1) * kTieRatio);
}

// The tables past the mode in `direction` that are no likelier than the observed one, over its
// probability. Newton's method gets close to the first of them, and single steps finish.
double FisherTest::far_tail(std::int64_t mode, int direction, double precision) const {
  // In the form that the constructor chose, x can always fall to 0.
  const std::int64_t room = direction > 0 ? std::min(cases_, all_hits_) - mode : mode;
  if (room == 0) return 0;
  constexpr double kStepsWorthWalking = 12;
  std::int64_t distance = std::min(std::abs(observed_ - mode), room);
  double log_ratio = 0;
  for (;;) {
    const std::int64_t x = mode + direction * distance;
    log_ratio = log_probability(x) - log_observed_;
    if (log_ratio > 1 && distance == room) return 0;
    const double steps = log_ratio / std::max(std::log(step_ratio(x, -direction)), 1e-300);
    const double target = std::clamp(as_double(distance) + steps, 1.0, as_double(room));
    if (std::abs(steps) <= kStepsWorthWalking || std::llround(target) == distance) break;
    distance = std::llround(target);
  }

  std::int64_t x = mode + direction * distance;
  double ratio = std::exp(log_ratio);
  for (; ratio > kTieRatio; x += direction) ratio *= step_ratio(x, direction);
  if (ratio == 0) return 0;
  for (; ratio * step_ratio(x, -direction) <= kTieRatio && x != mode; x -= direction) {
    ratio *= step_ratio(x, -direction);
  }
  return ratio * tail_sum(x, direction, precision,
                          [this](std::int64_t at, int way) { return step_ratio(at, way); });
}

double FisherTest::log_p(double precision) const {
  if (all_hits_ == 0 || cases_ == 0) return 0;
  const auto mode = static_cast<std::int64_t>(static_cast<Wide>(cases_ + 1) * (all_hits_ + 1) /
                                              (cases_ + other_cases_ + 2));
  const int outward = observed_ > mode ? 1 : -1;
  std::int64_t x = observed_;
  double ratio = 1;
  for (; x != mode && ratio * step_ratio(x, -outward) <= kTieRatio; x -= outward) {
    ratio *= step_ratio(x, -outward);
  }
  if (x == mode) return 0;
  const double near_tail =
      ratio * tail_sum(x, outward, precision,
                       [this](std::int64_t at, int way) { return step_ratio(at, way); });
  return std::min(0.0, log_observed_ + std::log(near_tail + far_tail(mode, -outward, precision)));
}

double equal_odds_ratios_p(Stratum a, Stratum b, double enough, double precision) {
  constexpr double kLargestTerm = 1e300;
  const SharedMargins ratio(a, b);
  const int inward = ratio(0, 1) > 1 ? 1 : -1;
  // Probabilities are over that of the observed table.
  double central = 0;
  double term = ratio(0, inward);
  std::int64_t x = inward;
  for (; term > kTieRatio; x += inward) {
    if (term > kLargestTerm) return 0;
    central += term;
    term *= ratio(x, inward);
  }
  if (central == 0) return 1;
  if (const double least = (1 + term) / (1 + term + central); least >= enough) return least;
  const double far_tail = term > 0 ? term * tail_sum(x, inward, precision, ratio) : 0;
  const double tails = tail_sum(0, -inward, precision, ratio) + far_tail;
  return tails / (tails + central);
}

}  // namespace druid
