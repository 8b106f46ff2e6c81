// Tests one more feature, given a model and some other new features.
#pragma once

#include <cstddef>
#include <vector>

#include "fit/model.h"

namespace druid::fit {

// It is 0 outside `rows`. Inside it is 1, or else the value of the row's cell in the model.
struct Feature {
  const RowSet* rows = nullptr;
  const std::vector<float>* cell_values = nullptr;
};

// A coefficient, with its standard error and the degrees of freedom of that.
struct Estimate {
  double value = 0;
  double error = 0;
  double degrees = 0;
};

class TermTest {
 public:
  // The last of `features` is tested. The model, and their rows, must outlive the test.
  TermTest(const Model& model, std::size_t output, const std::vector<Feature>& features);

  // Among the rows of a feature.
  Sums sums(std::size_t feature) const;
  // The score statistic, from one Newton step, with its sign. Any thread may call it.
  double signed_score(double ridge = 0) const;

  // The likelihood ratio statistic. With weights, clusters or an outcome, it is scaled by the
  // model's variance, and is at most the score statistic under the sandwich variance. That alone
  // would be too bold on rare events.
  double statistic() const;
  // Of the last `n` features, in order. An error is the larger of the model's and the sandwich's;
  // with clusters, the jackknife's.
  std::vector<Estimate> estimates(std::size_t n) const;

 private:
  // The rows that have the same features, as pieces of the model's cells.
  struct Stratum {
    unsigned features = 0;
    RowSet rows;
    std::vector<std::uint32_t> cells;
    std::vector<Response> responses;
  };
  // The tested feature, less what the others can stand in for, summed over the rows in several
  // ways.
  struct Influence {
    double score = 0;
    double information = 0;
    double model_variance = 0;
    double sandwich_variance = 0;
    double leveraged_variance = 0;
    double degrees = 0;
  };

  float value(const Stratum& stratum, std::size_t feature, std::uint32_t cell) const;
  Glm extended() const;
  Influence influence(const Glm& glm, std::size_t feature) const;
  std::vector<double> jackknife_variances(const Glm& glm) const;

  const Model& model_;
  std::size_t output_;
  std::vector<Feature> features_;
  std::vector<Stratum> strata_;
};

// Whether the model's own variance could understate a statistic's.
bool needs_sandwich(const Model& model);

// The log of the upper tail of the chi-squared distribution.
double log_chi_squared_tail(double statistic, std::size_t degrees = 1);

}  // namespace druid::fit
