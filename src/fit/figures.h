// The counts and shares that are shown beside findings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "fit/differences.h"
#include "fit/segments.h"

namespace druid::fit {

// A weighted mean in one population, with its standard error by linearisation.
struct Share {
  double cases = 0;  // Unweighted, as are the hits.
  double hits = 0;
  double mass = 0;
  double value = NAN;
  double error = NAN;
};

// For each population: the body's share of all rows, and the head's share, or the outcome's mean,
// inside the body and outside it.
struct Figures {
  std::vector<Condition> body;
  Condition head;  // With no bounds, it stands for the outcome.
  std::vector<Share> support;
  std::vector<Share> inside;
  std::vector<Share> outside;
  double log_p_fisher = NAN;  // Of the counts inside, if they are those of two populations.
  // The head's column in a few bins, with each one's mass by population. The last may stand for all
  // other labels, and then has no bounds.
  std::vector<Condition> bins;
  std::vector<std::vector<double>> inside_masses;
  std::vector<std::vector<double>> outside_masses;
};

Figures figures_of(const Dataset& data, const std::vector<Condition>& body, const Condition& head);
// This also turns each head to the side that is easier to grasp: the rarer, and for a column of two
// values always the same.
std::vector<Figures> figures_of(const Dataset& data, std::vector<Difference>& findings,
                                Runtime& runtime);
// The outcome is also the last column.
std::vector<Figures> figures_of(const Dataset& data, const std::vector<Segment>& findings,
                                Runtime& runtime);

// A logistic model on just the findings, as they are shown.
struct JointFit {
  std::vector<std::vector<double>> log_odds;  // Of each finding's hits, by population.
  double area_under_curve = NAN;              // Averaged over the populations.
};
JointFit fit_jointly(const Dataset& data, const std::vector<Difference>& findings,
                     Runtime& runtime);

// A column in each population: the mean and deviation of its numbers, or else the share of the
// label that differs most.
struct ColumnFigures {
  std::optional<Condition> shown;
  std::vector<double> means;
  std::vector<double> deviations;
  std::vector<double> missing;
};
std::vector<ColumnFigures> describe_columns(const Dataset& data,
                                            const std::vector<Observations>& parts,
                                            Runtime& runtime);

}  // namespace druid::fit
