// An additive model of the rows' groups or of their outcome, which grows a term at a time.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "fit/dataset.h"
#include "fit/gain.h"
#include "fit/glm.h"

namespace druid::fit {

// What a model predicts. Two groups need one output, the first group; more have one each.
class Target {
 public:
  static Target groups(const Dataset& data);
  static Target outcome(const Dataset& data, Loss loss);

  Loss loss() const { return loss_; }
  std::size_t n_outputs() const { return means_.size(); }
  double mean(std::size_t output) const { return means_[output]; }
  // The outcome is multiplied by this, which brings its noise to about 1 or more.
  double scale() const { return scale_; }
  double operator()(Row row, std::size_t output) const {
    return outcomes_ != nullptr ? scale_ * outcomes_[row]
                                : static_cast<double>(groups_[row] == output);
  }

 private:
  Loss loss_ = Loss::kLogistic;
  const Code* groups_ = nullptr;
  const double* outcomes_ = nullptr;
  double scale_ = 1;
  std::vector<double> means_;
};

// Features, of which a row has at most one. Outside `rows` it has none.
struct Term {
  std::shared_ptr<const RowSet> rows;  // Null for all rows.
  const Code* codes = nullptr;         // Null for one feature that all of `rows` have.
  std::vector<Code> slots{1};          // For each code, its feature from 1, or 0 for none.
  std::vector<float> values;           // For each code, the feature's value. Empty if all are 1.
  double ridge = 0;
  std::optional<std::size_t> output;  // The only one that it serves.

  static Term indicator(RowSet rows, double ridge);
  std::size_t n_features() const;
  bool covers(Row row) const { return rows == nullptr || rows->contains(row); }
  Code code(Row row) const { return codes == nullptr ? 0 : codes[row]; }
};

// With several outputs it is a multinomial model, fitted an output at a time against the others.
class Model {
 public:
  Model(const Dataset& data, Target target, Runtime& runtime);

  const Dataset& data() const { return *data_; }
  const Target& target() const { return target_; }
  Runtime& runtime() const { return *runtime_; }
  std::size_t n_terms() const { return terms_.size(); }
  const Term& term(std::size_t t) const { return terms_[t].term; }
  const std::vector<double>& weights(std::size_t t, std::size_t output) const {
    return terms_[t].weights[output];
  }
  double intercept(std::size_t output) const { return intercepts_[output]; }

  // After a change, an output must be fitted again before it is used.
  void add(Term term, double start = 0);
  void remove(std::size_t t);
  void set_ridge(std::size_t t, double ridge);
  double fit(std::size_t output, double tolerance = kTolerance);
  void fit_all(double tolerance = kTolerance);

  // Rows that no term tells apart share a cell.
  std::size_t n_cells() const { return examples_.size(); }
  std::uint32_t cell(Row row) const { return cells_[row]; }
  Row example(std::size_t cell) const { return examples_[cell]; }
  const Glm& glm(std::size_t output) const { return glms_[output]; }

  // The variance of a response over what its loss expects. It is 1 for the logistic loss.
  double dispersion() const;
  void find_slopes(std::size_t output, std::vector<Slope>& slopes, double scale = 1) const;
  // Slopes for a feature with these values in each cell, or with 1s. The curvature is halfway to
  // the squared residual, so that one huge outcome cannot pass for a large gain.
  void find_robust_slopes(const std::vector<float>* cell_values, std::vector<Slope>& slopes) const;

 private:
  static constexpr double kTolerance = 0.02;

  struct Entry {
    Term term;
    std::vector<std::vector<double>> weights;  // By output, then by feature.
  };

  void split_cells(const Term& term);
  void prepare(std::size_t output);
  std::shared_ptr<const Design> design_of(std::size_t output) const;
  void set_odds(std::size_t output);

  const Dataset* data_;
  Target target_;
  Runtime* runtime_;
  std::vector<Entry> terms_;
  std::vector<double> intercepts_;
  std::vector<std::uint32_t> cells_;
  std::vector<Row> examples_{0};
  std::size_t n_removed_ = 0;  // Terms that still split the cells.

  std::vector<Glm> glms_;
  std::vector<bool> is_prepared_;
  std::shared_ptr<const Design> shared_design_;
  // With several outputs: the exponential of each one's score in each cell, and their sum.
  std::vector<std::vector<double>> odds_;
  std::vector<double> all_odds_;
};

}  // namespace druid::fit
