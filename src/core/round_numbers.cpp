#include "core/round_numbers.h"

#include <cmath>
#include <initializer_list>
#include <limits>

namespace druid {
namespace {

// The last multiple of multiple * 10^power that is at most `high`. Dividing by a power of ten gives
// the double nearest to the decimal, which multiplying by its inverse does not.
double last_multiple(double high, double multiple, int power) {
  const double ten = std::pow(10.0, std::abs(power));
  const auto value = [&](double steps) {
    return power < 0 ? steps * multiple / ten : steps * multiple * ten;
  };
  const double steps = std::round(high / value(1));
  return value(steps) <= high ? value(steps) : value(steps - 1);
}

}  // namespace

double roundest_between(double low, double high, Scale scale) {
  if (!std::isfinite(high - low) || low >= high) return high;
  double best = high;
  const auto consider = [&](double multiple, int power) {
    const double round = last_multiple(high, multiple, power);
    if (round > low) best = round + 0.0;
  };
  if (scale == Scale::kPlain) {
    const auto power = static_cast<int>(std::floor(std::log10(high - low)));
    for (const double multiple : {1, 5, 10}) consider(multiple, power);
  } else if (scale == Scale::kDays) {
    consider(1, 0);
  } else {
    for (const double seconds : {1, 60, 3600, 86400}) consider(seconds, 0);
  }
  return best;
}

double roundness(double number) {
  if (number == 0) return std::numeric_limits<double>::infinity();
  if (!std::isfinite(number)) return 0;
  constexpr int kMostDigits = 6;
  const auto top = static_cast<int>(std::floor(std::log10(std::abs(number))));
  for (int power = top; power > top - kMostDigits; --power) {
    for (const double multiple : {5, 1}) {
      if (last_multiple(number, multiple, power) == number) return multiple * std::pow(10.0, power);
    }
  }
  return 0;
}

}  // namespace druid
