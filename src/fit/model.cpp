#include "fit/model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/dictionary.h"

namespace druid::fit {
namespace {

bool serves(const Term& term, std::size_t output) { return term.output.value_or(output) == output; }

}  // namespace

Target Target::groups(const Dataset& data) {
  Target target;
  target.groups_ = data.groups();
  for (std::size_t k = 0; k < (data.n_groups() == 2 ? 1 : data.n_groups()); ++k) {
    target.means_.push_back(data.group_mass(k) / data.total_mass());
  }
  return target;
}

Target Target::outcome(const Dataset& data, Loss loss) {
  Target target;
  target.loss_ = loss;
  target.outcomes_ = data.outcomes();
  const auto average = [&](auto of) {
    double sum = 0;
    for (Row row = 0; row < data.size(); ++row) sum += data.mass(row) * of(data.outcomes()[row]);
    return sum / data.total_mass();
  };
  const double mean = average([](double y) { return y; });
  // A fit's tolerance is in log likelihood, so the noise must not be far under what the loss
  // expects.
  const double size =
      loss == Loss::kPoisson
          ? std::min(mean, average([&](double y) { return (y - mean) * (y - mean); }) / mean)
          : average([&](double y) { return std::abs(y - mean); });
  if (loss != Loss::kLogistic && size > 0) target.scale_ = 1 / size;
  target.means_ = {mean * target.scale_};
  return target;
}

Term Term::indicator(RowSet rows, double ridge) {
  Term term;
  term.rows = std::make_shared<const RowSet>(std::move(rows));
  term.ridge = ridge;
  return term;
}

std::size_t Term::n_features() const { return *std::max_element(slots.begin(), slots.end()); }

Model::Model(const Dataset& data, Target target, Runtime& runtime)
    : data_(&data),
      target_(std::move(target)),
      runtime_(&runtime),
      cells_(data.size()),
      glms_(target_.n_outputs()),
      is_prepared_(target_.n_outputs()) {
  const bool is_multinomial = target_.n_outputs() > 1;
  for (std::size_t k = 0; k < target_.n_outputs(); ++k) {
    const double mean = target_.mean(k);
    if (target_.loss() == Loss::kSquared) {
      intercepts_.push_back(mean);
    } else {
      const bool is_log = is_multinomial || target_.loss() == Loss::kPoisson;
      intercepts_.push_back(std::log(is_log ? mean : mean / (1 - mean)));
    }
    if (is_multinomial) odds_.push_back({mean});
  }
  all_odds_ = {1};
  fit_all();
}

void Model::split_cells(const Term& term) {
  std::fill(is_prepared_.begin(), is_prepared_.end(), false);
  shared_design_.reset();
  const std::size_t n_rows = data_->size();
  if (n_cells() == n_rows) return;
  std::array<std::uint32_t, 256> keys{};
  for (std::uint32_t code = 0; code < term.slots.size(); ++code) {
    keys[code] = term.values.empty() ? term.slots[code] : code + 1;
  }
  const std::size_t n_keys = *std::max_element(keys.begin(), keys.end()) + 1;

  std::vector<Row> examples;
  std::vector<std::uint32_t> parents;
  const auto renumber = [&](auto number_of) {
    for (Row row = 0; row < n_rows; ++row) {
      const std::uint32_t key = keys[term.code(row)] * static_cast<std::uint32_t>(term.covers(row));
      const std::uint32_t cell = number_of(cells_[row] * n_keys + key);
      if (cell == examples.size()) {
        examples.push_back(row);
        parents.push_back(cells_[row]);
      }
      cells_[row] = cell;
    }
  };
  if (n_cells() * n_keys <= 3 * n_rows + (1U << 18U)) {
    constexpr std::uint32_t kUnseen = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> numbers(n_cells() * n_keys, kUnseen);
    renumber([&](std::size_t key) {
      if (numbers[key] == kUnseen) numbers[key] = static_cast<std::uint32_t>(examples.size());
      return numbers[key];
    });
  } else {
    Dictionary numbers;
    renumber([&](std::uint64_t key) { return numbers.id(key); });
  }
  examples_ = std::move(examples);
  runtime_->require(as_double(n_cells()) *
                    (6 * as_double(n_terms()) + 40 * as_double(glms_.size())));
  if (odds_.empty()) return;
  all_odds_.assign(n_cells(), 0);
  for (std::vector<double>& odds : odds_) {
    std::vector<double> inherited(n_cells());
    for (std::size_t c = 0; c < n_cells(); ++c) all_odds_[c] += inherited[c] = odds[parents[c]];
    odds = std::move(inherited);
  }
}

void Model::add(Term term, double start) {
  split_cells(term);
  std::vector<std::vector<double>> weights(glms_.size());
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (serves(term, k)) weights[k].assign(term.n_features(), start);
  }
  terms_.push_back({std::move(term), std::move(weights)});
}

void Model::remove(std::size_t t) {
  terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(t));
  std::fill(is_prepared_.begin(), is_prepared_.end(), false);
  shared_design_.reset();
  if (4 * ++n_removed_ <= n_terms() || !odds_.empty()) return;
  n_removed_ = 0;
  std::fill(cells_.begin(), cells_.end(), 0);
  examples_ = {0};
  for (const Entry& entry : terms_) split_cells(entry.term);
}

void Model::set_ridge(std::size_t t, double ridge) { terms_[t].term.ridge = ridge; }

std::shared_ptr<const Design> Model::design_of(std::size_t output) const {
  auto design = std::make_shared<Design>();
  std::vector<std::pair<const Term*, std::size_t>> firsts;
  design->n_features = 1;
  for (const Entry& entry : terms_) {
    if (!serves(entry.term, output)) continue;
    firsts.emplace_back(&entry.term, design->n_features);
    design->n_features += entry.weights[output].size();
  }
  const std::size_t most = n_cells() * (firsts.size() + 1);
  if (most > std::numeric_limits<std::uint32_t>::max()) throw MemoryLimit();
  design->starts.reserve(n_cells() + 1);
  design->features.resize(most + 1);
  design->values.resize(most + 1);
  std::uint16_t* features = design->features.data();
  float* values = design->values.data();
  std::uint32_t n = 0;
  for (const Row row : examples_) {
    features[n] = 0;
    values[n++] = 1;
    // Which terms a row has is unpredictable, so each is written and then kept or not.
    for (const auto& [term, first] : firsts) {
      const Code code = term->code(row);
      const Code slot = term->slots[code];
      features[n] = static_cast<std::uint16_t>(first + slot - 1);
      values[n] = term->values.empty() ? 1 : term->values[code];
      n += static_cast<std::uint32_t>(slot != 0) & static_cast<std::uint32_t>(term->covers(row));
    }
    design->starts.push_back(n);
  }
  design->features.resize(n);
  design->values.resize(n);
  return design;
}

void Model::prepare(std::size_t output) {
  Glm& glm = glms_[output];
  glm.loss = target_.loss();
  glm.design.reset();
  const auto is_shared = [](const Entry& entry) { return !entry.term.output; };
  if (shared_design_ == nullptr) {
    glm.design = design_of(output);
    if (std::all_of(terms_.begin(), terms_.end(), is_shared)) shared_design_ = glm.design;
  } else {
    glm.design = shared_design_;
  }
  glm.responses.assign(n_cells(), {});
  for (Row row = 0; row < data_->size(); ++row) {
    Response& response = glm.responses[cells_[row]];
    response.mass += data_->mass(row);
    response.total += data_->mass(row) * target_(row, output);
  }
  is_prepared_[output] = true;
}

void Model::set_odds(std::size_t output) {
  const Glm& glm = glms_[output];
  for (std::size_t c = 0; c < n_cells(); ++c) {
    const double odds = std::exp(glm.design->dot(c, glm.coefficients));
    all_odds_[c] += odds - std::exchange(odds_[output][c], odds);
  }
}

double Model::fit(std::size_t output, double tolerance) {
  if (!is_prepared_[output]) prepare(output);
  Glm& glm = glms_[output];
  glm.ridges = {0};
  glm.coefficients = {intercepts_[output]};
  for (const Entry& entry : terms_) {
    const std::vector<double>& weights = entry.weights[output];
    glm.ridges.insert(glm.ridges.end(), weights.size(), entry.term.ridge);
    glm.coefficients.insert(glm.coefficients.end(), weights.begin(), weights.end());
  }
  glm.offsets.resize(odds_.empty() ? 0 : n_cells());
  for (std::size_t c = 0; c < glm.offsets.size(); ++c) {
    constexpr double kPrecision = 1e-13;
    glm.offsets[c] =
        -std::log(std::max(all_odds_[c] - odds_[output][c], kPrecision * odds_[output][c]));
  }
  const double gained = glm.fit(tolerance, *runtime_);
  auto next = glm.coefficients.begin();
  intercepts_[output] = *next++;
  for (Entry& entry : terms_) {
    for (double& weight : entry.weights[output]) weight = *next++;
  }
  if (!odds_.empty()) set_odds(output);
  return gained;
}

void Model::fit_all(double tolerance) {
  constexpr int kMostCycles = 40;
  for (int cycle = 0; cycle < kMostCycles; ++cycle) {
    double gained = 0;
    for (std::size_t k = 0; k < glms_.size(); ++k) gained += fit(k, tolerance);
    if (glms_.size() == 1 || gained < 4 * tolerance * as_double(glms_.size())) return;
  }
}

double Model::dispersion() const {
  if (target_.loss() == Loss::kLogistic) return 1;
  double squares = 0;
  double expected = 0;
  for (Row row = 0; row < data_->size(); ++row) {
    const double residual = target_(row, 0) - glm(0).mean(cell(row));
    squares += data_->mass(row) * residual * residual;
    expected += data_->mass(row) * glm(0).variance(cell(row));
  }
  const double n = data_->n_counted();
  constexpr double kLeast = 1e-10;
  return std::max(squares / expected * n / std::max(n - as_double(glm(0).ridges.size()), 1.0),
                  kLeast);
}

void Model::find_slopes(std::size_t output, std::vector<Slope>& slopes, double scale) const {
  slopes.resize(data_->size());
  const Glm& fitted = glm(output);
  for_each_chunk(data_->size(), 2, *runtime_, [&](std::size_t first, std::size_t end) {
    for (auto row = static_cast<Row>(first); row < end; ++row) {
      const double mass = scale * data_->mass(row);
      slopes[row] = {static_cast<float>(mass * (target_(row, output) - fitted.mean(cells_[row]))),
                     static_cast<float>(mass * fitted.variance(cells_[row]))};
    }
  });
}

void Model::find_robust_slopes(const std::vector<float>* cell_values,
                               std::vector<Slope>& slopes) const {
  slopes.resize(data_->size());
  const double scale = 1 / dispersion();
  for (Row row = 0; row < data_->size(); ++row) {
    const std::uint32_t c = cells_[row];
    const double value = cell_values == nullptr ? 1 : (*cell_values)[c];
    const double residual = scale * (target_(row, 0) - glm(0).mean(c));
    const double variance =
        (scale * glm(0).variance(c) + data_->weight(row) * residual * residual) / 2;
    slopes[row] = {static_cast<float>(data_->mass(row) * value * residual),
                   static_cast<float>(data_->mass(row) * value * value * variance)};
  }
}

}  // namespace druid::fit
