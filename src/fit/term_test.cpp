#include "fit/term_test.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace druid::fit {
namespace {

// Keeps a coefficient finite where a feature decides the response.
constexpr double kSlightRidge = 1e-6;
constexpr double kHeldAtZero = 1e60;
constexpr double kEstimateTolerance = 1e-9;
constexpr double kTestTolerance = 0.01;

// The variance of a weighted score, from what the model expects of each stratum.
//
// Weights often depend on the response, and then a stratum that happens to lack heavy rows seems to
// have little variance by any sum over its own rows. So each response counts as often as the model
// expects, at the weight that it has there, as if a few heavy rows more had been seen.
class ExpectedVariance {
 public:
  void next_stratum() { strata_.emplace_back(); }
  void add(bool response, double count, double weight, double mean, double information) {
    std::array<Side, 2>& sides = strata_.back();
    sides[0].expected += count * information * mean;
    sides[1].expected += count * information * (1 - mean);
    const std::size_t side = response ? 1 : 0;
    sides[side].weights += count * weight;
    sides[side].squares += count * weight * weight;
    cubes_[side] += count * weight * weight * weight;
    fourths_[side] += count * weight * weight * weight * weight;
  }
  double total() const {
    double sum = 0;
    for (const std::array<Side, 2>& sides : strata_) {
      for (std::size_t side = 0; side < 2; ++side) {
        if (cubes_[side] == 0) continue;
        const double heavy = fourths_[side] / cubes_[side];
        // One outlying weight is no sign of others.
        const double n_unseen = std::min(kMostUnseen, cubes_[side] / std::pow(heavy, 3) / 4);
        const double unseen = kHeavier * heavy;
        const auto [expected, weights, squares] = sides[side];
        sum += expected * (squares + n_unseen * unseen * unseen) / (weights + n_unseen * unseen);
      }
    }
    return sum;
  }

 private:
  static constexpr double kMostUnseen = 5;
  static constexpr double kHeavier = 1.5;

  struct Side {
    double expected = 0;
    double weights = 0;
    double squares = 0;
  };

  std::vector<std::array<Side, 2>> strata_;
  std::array<double, 2> cubes_{};
  std::array<double, 2> fourths_{};
};

}  // namespace

TermTest::TermTest(const Model& model, std::size_t output, const std::vector<Feature>& features)
    : model_(model), output_(output), features_(features) {
  const Dataset& data = model.data();
  std::vector<std::size_t> sizes;
  for (unsigned mask = 0; mask < 1U << features.size(); ++mask) {
    RowSet rows = data.all();
    for (std::size_t f = 0; f < features.size(); ++f) {
      (mask >> f & 1U) != 0 ? rows &= *features[f].rows : rows -= *features[f].rows;
    }
    const std::size_t size = rows.count();
    if (size == 0) continue;
    sizes.push_back(size);
    strata_.push_back({mask, std::move(rows), {}, {}});
  }
  // The largest is what the others leave.
  std::swap(strata_[std::max_element(sizes.begin(), sizes.end()) - sizes.begin()], strata_.back());
  std::vector<Response> left = model.glm(output).responses;
  std::vector<Response> own(strata_.size() > 1 ? left.size() : 0);
  for (Stratum& stratum : strata_) {
    const bool is_last = &stratum == &strata_.back();
    if (!is_last) {
      stratum.rows.for_each([&](Row row) {
        Response& response = own[model.cell(row)];
        response.mass += data.mass(row);
        response.total += data.mass(row) * model.target()(row, output);
      });
    }
    for (std::uint32_t c = 0; c < left.size(); ++c) {
      const Response response = is_last ? left[c] : std::exchange(own[c], {});
      if (response.mass <= 1e-12 * model.glm(output).responses[c].mass) continue;
      stratum.cells.push_back(c);
      stratum.responses.push_back(response);
      left[c] = {left[c].mass - response.mass, left[c].total - response.total};
    }
  }
}

float TermTest::value(const Stratum& stratum, std::size_t feature, std::uint32_t cell) const {
  if ((stratum.features >> feature & 1U) == 0) return 0;
  const std::vector<float>* values = features_[feature].cell_values;
  return values == nullptr ? 1 : (*values)[cell];
}

Sums TermTest::sums(std::size_t feature) const {
  const Glm& glm = model_.glm(output_);
  Sums all;
  for (const Stratum& stratum : strata_) {
    for (std::size_t i = 0; (stratum.features >> feature & 1U) != 0 && i < stratum.cells.size();
         ++i) {
      const auto [mass, total] = stratum.responses[i];
      all += Sums{total - mass * glm.mean(stratum.cells[i]), mass * glm.variance(stratum.cells[i])};
    }
  }
  return all;
}

double TermTest::signed_score(double ridge) const {
  const Glm& glm = model_.glm(output_);
  const Design& x = *glm.design;
  const std::size_t m = features_.size();
  std::vector<double> scores(m);
  std::vector<std::vector<double>> information(m, scores);
  std::vector<std::vector<double>> shared(m, std::vector<double>(x.n_features));
  // The intercept already stands for a feature that every row has.
  std::vector<bool> is_new(m);
  for (std::size_t f = 0; f < m; ++f) {
    const auto lacks = [&](const Stratum& stratum) { return (stratum.features >> f & 1U) == 0; };
    is_new[f] =
        features_[f].cell_values != nullptr || std::any_of(strata_.begin(), strata_.end(), lacks);
  }
  for (const Stratum& stratum : strata_) {
    for (std::size_t f = 0; f < m; ++f) {
      if (!is_new[f] || (stratum.features >> f & 1U) == 0) continue;
      for (std::size_t i = 0; i < stratum.cells.size(); ++i) {
        const std::uint32_t c = stratum.cells[i];
        const auto [mass, total] = stratum.responses[i];
        const double z = value(stratum, f, c);
        const double weighted = z * mass * glm.variance(c);
        scores[f] += z * (total - mass * glm.mean(c));
        for (std::size_t g = 0; g <= f; ++g) information[f][g] += weighted * value(stratum, g, c);
        for (std::size_t j = x.starts[c]; j < x.starts[c + 1]; ++j) {
          shared[f][x.features[j]] += weighted * x.values[j];
        }
      }
    }
  }
  // Projects off the model's features, and then off each new one in turn.
  std::vector<double> least(m);
  for (std::size_t f = 0; f < m; ++f) {
    least[f] = is_new[f] ? 1e-7 * information[f][f] : std::numeric_limits<double>::infinity();
    if (!is_new[f]) continue;
    const std::vector<double> solved = glm.solve(shared[f]);
    for (std::size_t g = 0; g <= f; ++g) {
      for (std::size_t j = 0; j < solved.size(); ++j) information[f][g] -= solved[j] * shared[g][j];
    }
  }
  for (std::size_t g = 0; g + 1 < m; ++g) {
    for (std::size_t f = g + 1; f < m && information[g][g] > least[g]; ++f) {
      const double ratio = information[f][g] / information[g][g];
      scores[f] -= ratio * scores[g];
      for (std::size_t h = g + 1; h <= f; ++h) information[f][h] -= ratio * information[h][g];
    }
  }
  const double left = information.back().back();
  return left > least.back() ? scores.back() * std::abs(scores.back()) / (left + ridge) : 0;
}

Glm TermTest::extended() const {
  const Glm& base = model_.glm(output_);
  const Design& x = *base.design;
  auto design = std::make_shared<Design>();
  design->n_features = x.n_features + features_.size();
  std::size_t most = 0;
  for (const Stratum& stratum : strata_) {
    for (const std::uint32_t c : stratum.cells) {
      most += x.starts[c + 1] - x.starts[c] + bit_count(stratum.features);
    }
  }
  design->features.reserve(most);
  design->values.reserve(most);
  Glm glm;
  for (const Stratum& stratum : strata_) {
    for (const std::uint32_t c : stratum.cells) {
      design->features.insert(design->features.end(), &x.features[x.starts[c]],
                              x.features.data() + x.starts[c + 1]);
      design->values.insert(design->values.end(), &x.values[x.starts[c]],
                            x.values.data() + x.starts[c + 1]);
      for (std::size_t f = 0; f < features_.size(); ++f) {
        if (const float z = value(stratum, f, c); z != 0) design->add(x.n_features + f, z);
      }
      design->end_cell();
      if (!base.offsets.empty()) glm.offsets.push_back(base.offsets[c]);
    }
    glm.responses.insert(glm.responses.end(), stratum.responses.begin(), stratum.responses.end());
  }
  glm.loss = base.loss;
  glm.ridges = base.ridges;
  glm.ridges.resize(design->n_features, kSlightRidge);
  glm.coefficients = base.coefficients;
  glm.coefficients.resize(design->n_features);
  glm.design = std::move(design);
  return glm;
}

TermTest::Influence TermTest::influence(const Glm& glm, std::size_t feature) const {
  const Dataset& data = model_.data();
  std::vector<double> direction(glm.design->n_features);
  direction[feature] = 1;
  direction = glm.solve(std::move(direction));
  Influence found;
  if (!(direction[feature] > 0)) return found;

  struct Fitted {
    double residue = 0;
    double mean = 0;
    double variance = 0;
  };
  std::vector<Fitted> by_cell(model_.n_cells());
  UnitSums scores(data);
  UnitSums informations(data);
  double squares = 0;
  double expected = 0;
  const bool has_weighted_counts = data.is_weighted() && glm.loss == Loss::kLogistic;
  ExpectedVariance expected_variance;
  std::size_t piece = 0;
  for (const Stratum& stratum : strata_) {
    expected_variance.next_stratum();
    for (const std::uint32_t c : stratum.cells) {
      by_cell[c] = {glm.design->dot(piece, direction) / direction[feature], glm.mean(piece),
                    glm.variance(piece)};
      ++piece;
    }
    stratum.rows.for_each([&](Row row) {
      const auto [residue, mean, variance] = by_cell[model_.cell(row)];
      const double residual = model_.target()(row, output_) - mean;
      const double information = data.weight(row) * variance * residue * residue;
      scores.add(row, data.weight(row) * residual * residue);
      informations.add(row, information);
      found.score += data.mass(row) * residual * residue;
      found.information += data.count(row) * information;
      found.model_variance += data.mass(row) * information;
      squares += data.mass(row) * residual * residual;
      expected += data.mass(row) * variance;
      if (!has_weighted_counts) return;
      expected_variance.add(residual > 0, data.count(row), data.weight(row), mean, information);
    });
  }
  found.model_variance = std::max(found.model_variance, expected_variance.total());
  const double n = data.n_counted();
  const double overfit = n / std::max(n - as_double(direction.size()), 1.0);
  if (glm.loss != Loss::kLogistic) found.model_variance *= overfit * squares / expected;
  found.leveraged_variance = found.sandwich_variance = overfit * scores.sum_of_squares();
  found.degrees = std::max(n - as_double(direction.size()), 1.0);
  if (data.n_clusters() == 0) {
    if (glm.loss == Loss::kLogistic) found.degrees = std::numeric_limits<double>::infinity();
    return found;
  }
  // A fit leans toward its heaviest clusters, whose residuals are then too small.
  found.leveraged_variance = 0;
  for (std::size_t g = 0; g < data.n_clusters(); ++g) {
    const double leverage = std::min(2 * informations.by_cluster()[g] / found.information, 0.9);
    found.leveraged_variance += overfit * std::pow(scores.by_cluster()[g], 2) / (1 - leverage);
  }
  found.degrees = std::max(std::pow(found.information, 2) / informations.sum_of_squares() - 1, 1.0);
  return found;
}

double TermTest::statistic() const {
  Glm glm = extended();
  glm.ridges.back() = kHeldAtZero;
  glm.fit(kTestTolerance, model_.runtime());
  const bool is_robust = needs_sandwich(model_);
  const Influence held = is_robust ? influence(glm, glm.coefficients.size() - 1) : Influence();
  // What is left of a feature that the others determine is rounding.
  if (is_robust && !(held.information > 1e-6 && held.model_variance > 0)) return 0;
  const double score = held.score * held.score;
  if (glm.loss != Loss::kLogistic)
    return score / std::max(held.model_variance, held.sandwich_variance);

  const double without = glm.log_likelihood();
  glm.ridges.back() = kSlightRidge;
  glm.fit(kTestTolerance, model_.runtime());
  const double ratio = std::max(2 * (glm.log_likelihood() - without), 0.0);
  if (!is_robust) return ratio;
  return std::min(ratio * held.information / held.model_variance,
                  score / (held.sandwich_variance + 1e-12));
}

// Refits the model without each cluster in turn.
std::vector<double> TermTest::jackknife_variances(const Glm& glm) const {
  const Dataset& data = model_.data();
  std::vector<std::vector<std::pair<std::uint32_t, Response>>> members(data.n_clusters());
  std::vector<std::uint32_t> pieces(model_.n_cells());
  std::uint32_t piece = 0;
  for (const Stratum& stratum : strata_) {
    for (const std::uint32_t c : stratum.cells) pieces[c] = piece++;
    stratum.rows.for_each([&](Row row) {
      const Response own{data.mass(row), data.mass(row) * model_.target()(row, output_)};
      if (own.mass > 0) members[data.cluster(row)].emplace_back(pieces[model_.cell(row)], own);
    });
  }
  std::vector<double> variances(glm.coefficients.size());
  for (const auto& cluster : members) {
    Glm without = glm;
    for (const auto& [place, own] : cluster) {
      Response& left = without.responses[place];
      left = left.mass - own.mass > 1e-9 * own.mass
                 ? Response{left.mass - own.mass, left.total - own.total}
                 : Response();
    }
    without.fit(kTestTolerance, model_.runtime());
    for (std::size_t j = 0; j < variances.size(); ++j) {
      variances[j] += (1 - 1 / as_double(members.size())) *
                      std::pow(without.coefficients[j] - glm.coefficients[j], 2);
    }
  }
  return variances;
}

std::vector<Estimate> TermTest::estimates(std::size_t n) const {
  Glm glm = extended();
  glm.fit(kEstimateTolerance, model_.runtime());
  // With more clusters than this, a correction for their leverage is as good.
  constexpr std::size_t kFewClusters = 60;
  const std::size_t n_clusters = model_.data().n_clusters();
  const std::size_t n_features = glm.coefficients.size();
  const std::vector<double> jackknifed = n_clusters > 0 && n_clusters <= kFewClusters
                                             ? jackknife_variances(glm)
                                             : std::vector<double>(n_features);
  std::vector<Estimate> found;
  for (std::size_t j = n_features - n; j < n_features; ++j) {
    const Influence own = influence(glm, j);
    const double variance =
        std::max(own.model_variance, own.leveraged_variance) / std::pow(own.information, 2);
    found.push_back(own.information > 0
                        ? Estimate{glm.coefficients[j],
                                   std::sqrt(std::max(variance, jackknifed[j])), own.degrees}
                        : Estimate{NAN, NAN, 1});
  }
  return found;
}

bool needs_sandwich(const Model& model) {
  const Dataset& data = model.data();
  return data.is_weighted() || data.n_clusters() > 0 || data.outcomes() != nullptr;
}

double log_chi_squared_tail(double statistic, std::size_t degrees) {
  if (!(statistic > 0)) return 0;
  const double half = statistic / 2;
  const double log_root_pi = std::log(std::acos(-1.0)) / 2;
  const auto log_sum = [](double a, double b) {
    return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
  };
  // Each two degrees more add a term.
  double tail = -half;
  double term = std::log(half) - half;
  double shape = 1;
  if (degrees % 2 == 1) {
    constexpr double kUnderflows = 600;
    tail = half < kUnderflows ? std::log(std::erfc(std::sqrt(half)))
                              : -half - std::log(half) / 2 - log_root_pi - 1 / statistic;
    term = std::log(half) / 2 - half - log_root_pi + std::log(2.0);
    shape = 0.5;
  }
  for (std::size_t more = (degrees - 1) / 2; more > 0; --more) {
    tail = log_sum(tail, term);
    shape += 1;
    term += std::log(half / shape);
  }
  return std::min(tail, 0.0);
}

}  // namespace druid::fit
