#pragma once

#include <cstdint>

namespace druid::learn {

// SplitMix64. The standard library's distributions differ between platforms; this does not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30U) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27U) * 0x94d049bb133111eb;
    return z ^ z >> 31U;
  }
  // For n up to 2^32.
  std::uint64_t below(std::uint64_t n) { return (next() >> 32U) * n >> 32U; }

 private:
  std::uint64_t state_;
};

}  // namespace druid::learn
