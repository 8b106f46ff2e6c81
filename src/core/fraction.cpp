#include "core/fraction.h"

#include <cmath>
#include <limits>

namespace druid {

Fraction Fraction::as_typed(double share) {
  constexpr std::uint64_t kLargestScale = 1'000'000'000'000'000;
  for (std::uint64_t scale = 1; scale <= kLargestScale; scale *= 10) {
    const Fraction decimal{
        static_cast<std::uint64_t>(std::llround(share * static_cast<double>(scale))), scale};
    if (decimal.value() == share) return decimal;
  }

  // R's parser can miss the nearest double by one, so a neighbour will do.
  const auto rounds_to_share = [share](Fraction fraction) {
    return std::nextafter(fraction.value(), share) == share;
  };
  constexpr int kScaleBits = 120;
  auto dividend = Wide{1} << kScaleBits;
  auto divisor = static_cast<Wide>(std::ldexp(share, kScaleBits));
  Fraction before{1, 0};
  Fraction convergent{0, 1};
  constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();
  while (divisor != 0 && !rounds_to_share(convergent)) {
    const Wide term = dividend / divisor;
    if (term > (kLargest - before.denominator) / convergent.denominator) break;
    const auto times = static_cast<std::uint64_t>(term);
    const Fraction next{times * convergent.numerator + before.numerator,
                        times * convergent.denominator + before.denominator};
    before = convergent;
    convergent = next;
    const Wide remainder = dividend % divisor;
    dividend = divisor;
    divisor = remainder;
  }
  return convergent.numerator == 0 ? Fraction{1, kLargest} : convergent;
}

}  // namespace druid
