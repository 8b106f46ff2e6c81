#pragma once

#include <limits>

namespace druid::learn {

// Of two rules with the same quality, the one that covers more is better.
struct Score {
  double quality = -std::numeric_limits<double>::infinity();
  double cases = 0;

  bool operator>(Score other) const {
    return quality > other.quality || (quality == other.quality && cases > other.cases);
  }
};

struct Ceiling {
  double quality;
  bool is_acceptable;
  double refined;  // The most that any refinement could reach.
};

}  // namespace druid::learn
