// Follows each column's own difference as findings are added, to say what became of it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "fit/differences.h"
#include "fit/rule_search.h"

namespace druid::fit {

class Standings {
 public:
  Standings(const Dataset& data, double alpha);

  // Call it with the rules that the search for each output finds under a model with no terms.
  void start(const std::vector<Rule>& rules, std::size_t output);
  // Call it after each later search. `finding` is what the model has gained since the last.
  void update(const std::vector<RuleSearch>& searches, const Target& target,
              std::optional<std::size_t> finding);
  void mark(std::uint32_t column, Standing standing, std::optional<std::size_t> finding);

  std::vector<ColumnStanding> finish(const Model& empty, const Model& full) const;

 private:
  struct Track {
    Rule alone;
    std::size_t output = 0;
    double gain = 0;
    double largest_drop = 0;
    ColumnStanding result;
  };

  const Dataset& data_;
  double log_alpha_;
  std::vector<Track> tracks_;
};

}  // namespace druid::fit
