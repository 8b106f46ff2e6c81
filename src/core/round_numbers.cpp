#include "core/round_numbers.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <limits>

namespace druid {
namespace {

// The double nearest to whole * 10^power, to 15 digits.
double decimal(double whole, int power) {
  constexpr int kLastExactPower = 22;
  const double ten = std::pow(10.0, std::abs(power));
  const double value = power < 0 ? whole / ten : whole * ten;
  if (std::abs(power) <= kLastExactPower && std::abs(whole) < 1e15) return value;
  std::array<char, 32> text{};
  const int n_written = std::snprintf(text.data(), text.size(), "%.15g", value);
  return n_written > 0 ? std::strtod(text.data(), nullptr) : value;
}

}  // namespace

double roundest_between(double low, double high, Scale scale) {
  if (!std::isfinite(high - low) || low >= high) return high;
  double best = high;
  const auto consider = [&](double multiple, int power) {
    const double steps = std::floor(high / (multiple * std::pow(10.0, power)));
    const double round = decimal(steps * multiple, power);
    if (round > low && round <= high) best = round + 0.0;
  };
  const auto consider_decimals = [&](double unit) {
    const double power = std::floor(std::log10((high - low) / unit));
    if (unit > 1 && power < 0) return;
    for (const double multiple : {1, 5, 10}) consider(multiple * unit, static_cast<int>(power));
  };
  constexpr double kDay = 86400;
  switch (scale) {
    case Scale::kPlain:
      consider_decimals(1);
      break;
    case Scale::kDays:
      consider(1, 0);
      break;
    case Scale::kSeconds:
      for (const double seconds : {1, 60, 3600, 86400}) consider(seconds, 0);
      break;
    case Scale::kDuration:
      consider_decimals(1);
      for (const double minutes : {1, 5, 10, 30, 60, 360, 720, 1440}) consider(60 * minutes, 0);
      consider_decimals(kDay);
      break;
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
      const double step = multiple * std::pow(10.0, power);
      if (decimal(std::round(number / step) * multiple, power) == number) return step;
    }
  }
  return 0;
}

}  // namespace druid
