#include "fit/glm.h"

// A threaded BLAS would make the last digits depend on the machine, and these matrices are small.
#define ARMA_DONT_USE_BLAS
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_OPENMP
#define ARMA_WARN_LEVEL 0
#include <algorithm>
#include <armadillo>
#include <array>
#include <cmath>

#include "core/row_set.h"

namespace druid::fit {
namespace {

// Overwrites the upper triangle with its Cholesky factor. A feature that the earlier ones determine
// gets a pivot of 0, and so a step of 0.
void factorise(arma::mat& matrix) {
  constexpr double kAliased = 1e-11;
  for (arma::uword j = 0; j < matrix.n_cols; ++j) {
    for (arma::uword i = 0; i <= j; ++i) {
      const double left = matrix.at(i, j) - arma::dot(matrix.col(i).head(i), matrix.col(j).head(i));
      if (i < j) {
        matrix.at(i, j) = matrix.at(i, i) > 0 ? left / matrix.at(i, i) : 0;
      } else {
        matrix.at(j, j) = left > kAliased * matrix.at(j, j) ? std::sqrt(left) : 0;
      }
    }
  }
}

// A cell's mean, and its log likelihood less a constant. For a number, that is the likelihood at
// the overall mean, which would drown the rest if the number hardly varied.
class Link {
 public:
  struct Fitted {
    double mean;
    double likelihood;
  };

  Link(Loss loss, const std::vector<Response>& responses) : loss_(loss) {
    if (loss == Loss::kLogistic) return;
    Response all;
    for (const Response own : responses) all = {all.mass + own.mass, all.total + own.total};
    if (all.total != 0) centre_ = all.total / all.mass;
    origin_ = loss == Loss::kPoisson ? std::log(centre_) : centre_;
  }

  Fitted operator()(double eta, Response response) const {
    const auto [mass, total] = response;
    if (loss_ == Loss::kLogistic) {
      const double small = std::exp(-std::abs(eta));
      return {(eta > 0 ? 1 : small) / (1 + small),
              total * eta - mass * (std::max(eta, 0.0) + std::log(1 + small))};
    }
    const double shift = eta - origin_;
    // The further unit for each row keeps the sum larger than its rounding errors.
    const double linear = (total - mass * centre_) * shift - mass;
    if (loss_ == Loss::kSquared) return {eta, linear - mass * shift * shift / 2};
    const double ratio = std::exp(shift);
    const double excess = std::abs(shift) < 1e-3 ? std::expm1(shift) : ratio - 1;
    return {centre_ * ratio, linear - mass * centre_ * (excess - shift)};
  }

 private:
  Loss loss_;
  double centre_ = 1;
  double origin_ = 0;
};

// One row of a design.
struct Entries {
  const std::uint16_t* features;
  const float* values;
  std::size_t size;
};

// Adds the row's outer product, times `curvature`, to the upper triangle in the columns of its
// entries from `first` on. Columns that are done together share the loads of the entries.
template <std::size_t kColumns>
void add_products(Entries row, std::size_t first, double curvature, double* matrix,
                  std::size_t height) {
  for (; first + kColumns <= row.size; first += kColumns) {
    std::array<double*, kColumns> columns{};
    std::array<double, kColumns> scaled{};
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kColumns; ++k) {
      columns[k] = matrix + row.features[first + k] * height;
      scaled[k] = curvature * row.values[first + k];
    }
    const auto add = [&](std::size_t i, std::size_t from) {
      const std::size_t feature = row.features[i];
      const double value = row.values[i];
#pragma GCC unroll 4
      for (std::size_t k = from; k < kColumns; ++k) columns[k][feature] += scaled[k] * value;
    };
    for (std::size_t i = 0; i < first; ++i) add(i, 0);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kColumns; ++k) add(first + k, k);
  }
}

// Inlined, it would be short of registers.
[[gnu::noinline]] void add_outer_product(Entries row, double curvature, double* matrix,
                                         std::size_t height) {
  constexpr std::size_t kTogether = 4;
  const std::size_t n_alone = row.size % kTogether;
  add_products<1>({row.features, row.values, n_alone}, 0, curvature, matrix, height);
  add_products<kTogether>(row, n_alone, curvature, matrix, height);
}

}  // namespace

// Returns the log likelihood, and may leave the information in `factor_`.
double Glm::evaluate(std::vector<double>& gradient, bool with_information, Runtime& runtime) {
  const Design& x = *design;
  const std::size_t p = x.n_features;
  // The cells are cut in the same way for any number of threads, so the sums are the same.
  constexpr std::size_t kLeastCells = 1500;
  const std::size_t n_chunks = x.n_cells() > 100 * kLeastCells ? 8
                               : x.n_cells() > 2 * kLeastCells ? 2
                                                               : 1;
  const std::size_t chunk_cells = divide_up(x.n_cells(), n_chunks);
  // Each chunk has a column: the information, then the gradient, then the log likelihood.
  arma::mat sums(p * p + p + 1, n_chunks, arma::fill::zeros);
  means_.resize(x.n_cells());
  const Link link(loss, responses);
  const double cost = 20 * as_double(x.n_cells()) + 6 * as_double(x.features.size());
  runtime.for_each(n_chunks, cost, [&](std::size_t chunk, unsigned /*worker*/) {
    double* information = sums.colptr(chunk);
    double* slope = information + p * p;
    double likelihood = 0;
    for (std::size_t c = chunk * chunk_cells; c < std::min((chunk + 1) * chunk_cells, x.n_cells());
         ++c) {
      const double eta = x.dot(c, coefficients) + (offsets.empty() ? 0 : offsets[c]);
      const Link::Fitted fitted = link(eta, responses[c]);
      const auto [mass, total] = responses[c];
      means_[c] = fitted.mean;
      likelihood += fitted.likelihood;
      const double residual = total - mass * fitted.mean;
      const Entries row{x.features.data() + x.starts[c], x.values.data() + x.starts[c],
                        x.starts[c + 1] - x.starts[c]};
      for (std::size_t j = 0; j < row.size; ++j) slope[row.features[j]] += residual * row.values[j];
      if (with_information) add_outer_product(row, mass * variance(c), information, p);
      if (c % (10 * kLeastCells) == 0) runtime.check();
    }
    slope[p] = likelihood;
  });
  const arma::vec all = arma::sum(sums, 1);
  if (with_information) factor_.assign(all.begin(), all.begin() + p * p);
  gradient.assign(all.begin() + p * p, all.end() - 1);
  double likelihood = all.back();
  for (std::size_t j = 0; j < p; ++j) {
    if (with_information) factor_[j * p + j] += ridges[j];
    gradient[j] -= ridges[j] * coefficients[j];
    likelihood -= ridges[j] * coefficients[j] * coefficients[j] / 2;
  }
  return likelihood;
}

double Glm::fit(double tolerance, Runtime& runtime) {
  constexpr int kMostPasses = 60;
  constexpr double kLongestStep = 4;
  const arma::uword p = design->n_features;
  arma::vec beta(coefficients.data(), p, false, true);
  std::vector<double> gradient;
  // Under the squared loss, the information does not depend on the coefficients.
  const bool is_curved = loss != Loss::kSquared;
  double likelihood = evaluate(gradient, true, runtime);
  const double start = likelihood;
  for (int pass = 0;;) {
    arma::mat information(factor_.data(), p, p, false, true);
    if (is_curved || pass == 0) factorise(information);
    arma::vec step(solve(gradient));
    const double promised = arma::dot(step, arma::vec(gradient)) / 2;
    const double noise = 1e-13 * std::abs(likelihood);
    if (!(promised > tolerance + noise) || pass >= kMostPasses) {
      log_likelihood_ = likelihood + (pass < kMostPasses && promised > 0 ? promised : 0);
      return log_likelihood_ - start;
    }
    if (is_curved) step /= std::max({1.0, step.max() / kLongestStep, -step.min() / kLongestStep});
    beta += step;
    const double before = likelihood;
    likelihood = evaluate(gradient, is_curved, runtime);
    while (++pass < kMostPasses && !(likelihood >= before - noise)) {
      beta -= step /= 2;
      likelihood = evaluate(gradient, is_curved, runtime);
    }
  }
}

std::vector<double> Glm::solve(std::vector<double> vector) const {
  const arma::uword p = vector.size();
  arma::vec x(vector.data(), p, false, true);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a view, never written to
  const arma::mat upper(const_cast<double*>(factor_.data()), p, p, false, true);
  const auto divide = [&](arma::uword j) { x[j] = upper.at(j, j) > 0 ? x[j] / upper.at(j, j) : 0; };
  for (arma::uword j = 0; j < p; ++j) {
    x[j] -= arma::dot(upper.col(j).head(j), x.head(j));
    divide(j);
  }
  for (arma::uword j = p; j-- > 0;) {
    divide(j);
    x.head(j) -= x[j] * upper.col(j).head(j);
  }
  return vector;
}

}  // namespace druid::fit
