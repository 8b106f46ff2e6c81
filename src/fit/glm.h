// A generalised linear model with a ridge, fitted on cells of rows that the model cannot tell
// apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/runtime.h"

namespace druid::fit {

// Each has its canonical link: the log odds, the log of the mean, and the mean.
enum class Loss : std::uint8_t { kLogistic, kPoisson, kSquared };

// A sparse matrix with a row for each cell, whose features are in increasing order.
struct Design {
  std::size_t n_features = 0;
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint16_t> features;
  std::vector<float> values;

  std::size_t n_cells() const { return starts.size() - 1; }
  void add(std::size_t feature, float value) {
    features.push_back(static_cast<std::uint16_t>(feature));
    values.push_back(value);
  }
  void end_cell() { starts.push_back(static_cast<std::uint32_t>(features.size())); }
  double dot(std::size_t cell, const std::vector<double>& coefficients) const {
    double sum = 0;
    for (std::size_t i = starts[cell]; i < starts[cell + 1]; ++i) {
      sum += values[i] * coefficients[features[i]];
    }
    return sum;
  }
};

// The weight of a cell's rows, and the weighted sum of their responses.
struct Response {
  double mass = 0;
  double total = 0;
};

class Glm {
 public:
  Loss loss = Loss::kLogistic;
  std::shared_ptr<const Design> design;
  std::vector<Response> responses;
  std::vector<double> offsets;  // Empty if all are 0.
  std::vector<double> ridges;
  std::vector<double> coefficients;

  // Takes Newton steps from `coefficients` until one would add less than `tolerance` to the log
  // likelihood. Returns what they added.
  double fit(double tolerance, Runtime& runtime);

  // The rest is as of the last fit. The likelihood includes the ridge.
  double log_likelihood() const { return log_likelihood_; }
  double mean(std::size_t cell) const { return means_[cell]; }
  double variance(std::size_t cell) const {
    const double mu = means_[cell];
    return loss == Loss::kLogistic ? mu * (1 - mu) : loss == Loss::kPoisson ? mu : 1;
  }
  // Multiplies by the inverse of the information matrix.
  std::vector<double> solve(std::vector<double> vector) const;

 private:
  double evaluate(std::vector<double>& gradient, bool with_information, Runtime& runtime);

  std::vector<double> means_;
  std::vector<double> factor_;  // The information matrix, and then its Cholesky factor.
  double log_likelihood_ = 0;
};

}  // namespace druid::fit
