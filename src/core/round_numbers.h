#pragma once

#include <cstdint>

namespace druid {

// What a number counts, which decides the values that people think of as round. Days and seconds
// are those since 1970. A duration is in seconds.
enum class Scale : std::uint8_t { kPlain, kDays, kSeconds, kDuration };

// The simplest value above `low` and up to `high`, or `high` if there is none.
double roundest_between(double low, double high, Scale scale);

// The largest step, of 1 or 5 times a power of ten, that the number is a multiple of.
double roundness(double number);

}  // namespace druid
