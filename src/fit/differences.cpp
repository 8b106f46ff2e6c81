#include "fit/differences.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "fit/gap_test.h"
#include "fit/rule_search.h"
#include "fit/standings.h"

namespace druid::fit {
namespace {

constexpr double kLeastCellGain = 6;
constexpr std::size_t kConfinement = 10;

// A rule that has been tested against the model.
struct Candidate {
  Rule rule;
  GapEvidence evidence;
  double log_p_body = NAN;

  double log_p_adjusted() const { return evidence.log_p + rule.price; }
};

// What a later finding must not repeat.
struct Told {
  Rule rule;
  RuleRows rows;
  GapEvidence evidence;
};

// Whether a tenth of the cases has nine tenths of the hits, so that a body says where they are.
bool is_confined(const RuleRows& inside, const RuleRows& around) {
  return kConfinement * inside.cases.count() <= around.cases.count() &&
         kConfinement * (around.hits.count() - inside.hits.count()) <= around.hits.count();
}

// Whether the model has a line and many steps for a column, which a close partner calls for.
enum class Smoothness : std::uint8_t { kNone, kWanted, kAdded };

class DifferenceFinder {
 public:
  DifferenceFinder(const Dataset& data, const FindingOptions& options, Runtime& runtime)
      : data_(data),
        options_(options),
        runtime_(runtime),
        log_alpha_(std::log(options.alpha)),
        empty_(data, Target::groups(data), runtime),
        model_(empty_),
        standings_(data, options.alpha) {
    SearchPlan plan;
    plan.longest_body = options.max_length;
    plan.effort = std::max(1 / as_double(n_outputs()), 0.1);
    for (std::size_t k = 0; k < n_outputs(); ++k) searches_.emplace_back(data, plan, runtime);
    result_.coverage.least_price = searches_.front().least_price();
  }

  Differences run() {
    // Differences that are not reported take rounds too.
    const std::size_t most_rounds = 3 * options_.most_findings + 20;
    runtime_.begin_stage("Finding differences", options_.most_findings + 1);
    for (std::size_t round = 0;; ++round) {
      std::optional<Candidate> best = propose(round == 0);
      const auto has_skipped = [](const RuleSearch& search) { return search.has_skipped_pairs(); };
      if (!best && std::any_of(searches_.begin(), searches_.end(), has_skipped))
        best = propose(true);
      if (!best) break;
      if (round == most_rounds || !take(std::move(*best))) {
        result_.coverage.has_more = true;
        break;
      }
    }
    result_.columns = standings_.finish(empty_, model_);
    result_.coverage.crosses_all_pairs = searches_.front().crosses_all_pairs();
    return std::move(result_);
  }

 private:
  std::size_t n_outputs() const { return model_.target().n_outputs(); }
  Gain gain_of(std::size_t output) const {
    return Gain::likelihood_ratio(model_.target().mean(output));
  }
  bool is_significant(const Candidate& candidate) const {
    return candidate.log_p_adjusted() < log_alpha_;
  }

  // The outputs take turns with one array of slopes.
  RuleSearch& aimed(std::size_t output) {
    if (aim_ != output) {
      model_.find_slopes(output, slopes_);
      searches_[output].aim(slopes_, gain_of(output));
      aim_ = output;
    }
    return searches_[output];
  }

  Candidate test(Rule rule) const {
    const RuleRows rows(data_, rule);
    const GapEvidence evidence = exact_gap(model_, {{&rows.cases}, {&rows.hits}});
    rule.gain = evidence.gain;
    rule.price = searches_.front().price(rule);
    return {std::move(rule), evidence};
  }

  std::vector<Rule> search(bool thorough) {
    std::vector<Rule> found;
    for (std::size_t k = 0; k < n_outputs(); ++k) {
      const std::vector<Rule> rules = aimed(k).find(thorough);
      if (!has_searched_) standings_.start(rules, k);
      found.insert(found.end(), rules.begin(), rules.end());
    }
    if (has_searched_) standings_.update(searches_, model_.target(), std::exchange(newest_, {}));
    has_searched_ = true;
    sort_by_merit(found);
    return found;
  }

  // The significant rule of greatest merit. Rough tests rank the search's best, and exact ones
  // decide.
  std::optional<Candidate> propose(bool thorough) {
    const bool is_robust = needs_sandwich(model_);
    constexpr std::size_t kManyRows = 1000000;
    const std::size_t each_length = data_.size() > kManyRows ? 1 : is_robust ? 8 : 3;
    std::vector<Rule> rules = shortlist(search(thorough), each_length);
    // What the model holds can hide this much of a gain from the search.
    constexpr double kMostHidden = 2;
    const double least_merit =
        rules.empty() || is_robust ? 0 : std::max(rules.front().merit(), 0.0);
    const auto is_hopeless = [&](const Rule& rule) {
      return rule.merit_with(kMostHidden * rule.gain) < least_merit;
    };
    if (n_outputs() == 1)
      rules.erase(std::remove_if(rules.begin(), rules.end(), is_hopeless), rules.end());
    const double cost =
        4 * as_double(rules.size() * n_outputs() * (data_.size() + 5 * model_.n_cells()));
    runtime_.for_each(rules.size(), cost, [&](std::size_t r, unsigned /*worker*/) {
      const RuleRows rows(data_, rules[r]);
      rules[r].gain = rough_gap(model_, {{&rows.cases}, {&rows.hits}}).gain;
    });
    sort_by_merit(rules);

    // A rough gain is seldom under the exact one by this share.
    constexpr double kLeeway = 1.15;
    std::optional<Candidate> best;
    std::size_t n_tested = 0;
    for (const Rule& rule : rules) {
      const double hope = kLeeway * rule.gain;
      if (log_chi_squared_tail(hope) + rule.price > log_alpha_ + 2) continue;
      if (best && (rule.merit_with(hope) < best->rule.merit() || (!is_robust && n_tested >= 2)))
        continue;
      Candidate candidate = test(rule);
      ++n_tested;
      const bool is_better = !best || candidate.rule.merit() > best->rule.merit() + 1e-6;
      if (is_significant(candidate) && is_better) best = std::move(candidate);
    }
    return best;
  }

  // Whether a condition of the body changes the gap, as a p-value. Where no gap is left outside it,
  // there may be no odds ratio to compare with, and its merit over the shorter rule decides.
  double log_p_of_clause(const Candidate& longer, const RuleRows& rows, std::size_t clause) const {
    const RuleRows around(data_, longer.rule.without(clause));
    const double log_p =
        exact_gap(model_, {{&rows.cases}, {&around.cases}, {&around.hits}, {&rows.hits}}).log_p;
    if (log_p < log_alpha_) return log_p;
    const RowSet other_cases = RowSet(around.cases) -= rows.cases;
    const RowSet other_hits = RowSet(around.hits) -= rows.hits;
    if (exact_gap(model_, {{&other_cases}, {&other_hits}}).log_p < log_alpha_) return log_p;
    const Candidate shorter = test(longer.rule.without(clause));
    if (shorter.rule.merit() >= longer.rule.merit()) return log_p;
    return log_chi_squared_tail(longer.rule.gain - shorter.rule.gain);
  }

  // What the head's whole column gains within the body.
  double column_gain(const Rule& rule, const RowSet& body, std::size_t output) {
    if (asks_if_head_is_missing(rule)) return rule.gain;
    const std::uint32_t column = rule.head.condition.column;
    return ColumnCells(data_[column])
        .split_while_gaining(aimed(output).tally(column, body), gain_of(output), kLeastCellGain);
  }

  // Whether the gap goes on in the rows that a condition leaves out, and they have a share of the
  // hits.
  bool goes_on(const Candidate& longer, const RuleRows& inside, RuleRows other,
               double least_share) const {
    const double n_hits = as_double(other.hits.count());
    const std::vector<Feature> outside{{&(other.cases -= inside.cases)},
                                       {&(other.hits -= inside.hits)}};
    const auto shows = [&](const Model& model) {
      const GapEvidence gap = rough_gap(model, outside);
      return gap.output == longer.evidence.output && gap.is_higher == longer.evidence.is_higher &&
             gap.log_p < log_alpha_ - 1;
    };
    return as_double(other.hits.count()) >= least_share * n_hits &&
           (shows(empty_) || shows(model_));
  }

  // On many rows, a condition pays its price even if it only trims a few. The rule without it is
  // the plainer fact if it has nearly all of the gain, or much of it and a gap that goes on
  // outside. That the gap is wider inside can then be told later.
  std::optional<Candidate> plainer(const Candidate& longer, const RuleRows& rows) {
    constexpr double kNearlyAll = 0.9;
    constexpr double kMuch = 0.4;
    const std::size_t output = longer.evidence.output;
    std::optional<Rule> best;
    for (std::size_t clause = 0; clause < longer.rule.body.size(); ++clause) {
      Rule rule = longer.rule.without(clause);
      const RuleRows around(data_, rule);
      if (is_confined(rows, around)) continue;
      rule.gain = rough_gap(model_, {{&around.cases}, {&around.hits}}).gain;
      const double share =
          column_gain(rule, around.body, output) / column_gain(longer.rule, rows.body, output);
      if (!(share >= kNearlyAll ||
            (share >= kMuch && goes_on(longer, rows, around, (kNearlyAll - share) / 3))))
        continue;
      rule.gain = 0;
      rule = aimed(output).refine(std::move(rule));
      if (!best || rule.merit() > best->merit()) best = std::move(rule);
    }
    if (!best) return std::nullopt;
    Candidate shorter = test(std::move(*best));
    return is_significant(shorter) ? std::optional(std::move(shorter)) : std::nullopt;
  }

  // If one of two correlated columns has shifted, its gap looks far wider within a slice of the
  // other. Where the two columns' own effects explain that, this gives the better of them alone.
  std::optional<Candidate> additive(const Candidate& longer, const RuleRows& rows) {
    constexpr double kLittleLeft = 0.04;
    const std::uint32_t head = longer.rule.head.condition.column;
    for (const Clause& clause : longer.rule.body) {
      const std::array<std::uint32_t, 2> columns{head, clause.condition.column};
      if (!are_correlated(data_, data_[columns[0]], data_[columns[1]])) continue;
      if (is_confined(rows, RuleRows(data_, {{}, longer.rule.head}))) continue;
      Model trial = model_;
      for (const std::uint32_t column : columns) add_smoothly(trial, column);
      if (rough_gap(trial, {{&rows.cases}, {&rows.hits}}).gain > kLittleLeft * longer.rule.gain)
        continue;
      std::optional<Candidate> best;
      for (const std::uint32_t column : columns) {
        if (!data_[column].role().in_heads || smoothness_[column] == Smoothness::kAdded) continue;
        Candidate alone = test(aimed(longer.evidence.output).refine({{}, {{column, {0, 1}}}}));
        const bool is_better = !best || alone.rule.merit() > best->rule.merit();
        if (is_significant(alone) && is_better) best = std::move(alone);
      }
      if (!best) continue;
      for (const std::uint32_t column : columns)
        smoothness_[column] = std::max(smoothness_[column], Smoothness::kWanted);
      return best;
    }
    return std::nullopt;
  }

  void add_smoothly(Model& model, std::uint32_t column) const {
    ColumnCells cells(data_[column]);
    cells.split_coarsely();
    model.add(cells.term(false, false, kDifferenceRidge));
    Term line = line_term(data_[column], kDifferenceRidge);
    line.slots.back() = 0;
    model.add(std::move(line));
    model.fit_all();
  }

  // Drops the conditions that do not change the gap. The result may no longer be significant.
  Candidate simplify(Candidate candidate) {
    const RuleRows rows(data_, candidate.rule);
    if (std::optional<Candidate> alone = additive(candidate, rows)) return std::move(*alone);
    if (std::optional<Candidate> shorter = plainer(candidate, rows))
      return simplify(std::move(*shorter));
    for (std::size_t clause = 0; clause < candidate.rule.body.size(); ++clause) {
      const double log_p = log_p_of_clause(candidate, rows, clause);
      if (log_p >= log_alpha_) return simplify(test(candidate.rule.without(clause)));
      candidate.log_p_body = std::fmax(candidate.log_p_body, log_p);
    }
    return candidate;
  }

  // Values that only one population has can all lie in one small segment. That segment may not pay
  // its price from the gap alone, but it is the first thing that a reader would ask for.
  std::optional<Candidate> locate(const Candidate& overall) {
    const std::size_t output = overall.evidence.output;
    if (!overall.rule.body.empty() || options_.max_length == 0) return std::nullopt;
    const RuleRows around(data_, overall.rule);
    const std::size_t n_own = around.hits.count_common(data_.rows_of_group(output));
    if (n_own > 0 && n_own < around.hits.count()) return std::nullopt;
    if (kConfinement * around.hits.count() > around.cases.count()) return std::nullopt;
    const std::optional<Clause> place =
        best_description(data_, around.hits, overall.rule.head.condition.column, runtime_);
    if (!place) return std::nullopt;
    Rule rule{{*place}, overall.rule.head};
    if (!is_confined(RuleRows(data_, rule), around)) return std::nullopt;
    Candidate located = test(std::move(rule));
    located.log_p_body = log_chi_squared_tail(std::max(located.rule.gain - overall.rule.gain, 0.0));
    const bool holds = is_significant(located) && located.log_p_body < log_alpha_;
    return holds ? std::optional(std::move(located)) : std::nullopt;
  }

  // The evidence of a rule's own counts, if they show the gap that the model sees.
  std::optional<GapEvidence> own_evidence(const Candidate& candidate) const {
    if (model_.n_terms() == 0) return candidate.evidence;
    const RuleRows rows(data_, candidate.rule);
    const std::vector<Feature> features{{&rows.cases}, {&rows.hits}};
    const GapEvidence own = exact_gap(empty_, features);
    const std::size_t output = candidate.evidence.output;
    const bool is_higher = own.output == output
                               ? own.is_higher
                               : TermTest(empty_, output, features).signed_score() > 0;
    const double n_columns = as_double(data_.predictors().size());
    const bool shows =
        is_higher == candidate.evidence.is_higher && own.log_p < log_alpha_ - std::log(n_columns);
    return shows ? std::optional(own) : std::nullopt;
  }

  // If the gap is smaller inside a body than the model expects, it is larger on the other side.
  std::optional<Candidate> turn_over(const Candidate& candidate) const {
    if (candidate.rule.body.size() != 1) return std::nullopt;
    Rule rule = candidate.rule;
    Condition& body = rule.body.front().condition;
    body = other_side(body, data_[body.column]);
    if (!is_offered(body, data_[body.column])) return std::nullopt;
    Candidate turned = test(std::move(rule));
    return is_significant(turned) ? std::optional(turned) : std::nullopt;
  }

  bool asks_if_head_is_missing(const Rule& rule) const {
    return asks_if_missing(rule.head.condition, data_[rule.head.condition.column]);
  }

  // The same columns tell a new fact only in other rows, where the gap runs the other way; or about
  // other labels, or in other populations.
  bool repeats(const Told& told, const Candidate& candidate, const RuleRows& rows) const {
    const Rule& rule = candidate.rule;
    if (are_alike(told.rows.hits, rows.hits) && are_alike(told.rows.cases, rows.cases)) return true;
    if (told.rule.columns() != rule.columns()) return false;
    if (asks_if_head_is_missing(told.rule) != asks_if_head_is_missing(rule)) return false;
    if (told.rule.head.condition.column != rule.head.condition.column) return true;
    // A finding already says what holds in all its other rows.
    const RowSet others = RowSet(data_.all()) -= told.rows.body;
    if (told.rows.body.count_common(rows.body) > 0 || are_alike(others, rows.body)) return true;
    const auto is_ordered = [&](const Clause& clause) {
      return data_[clause.condition.column].role().ordered;
    };
    if (!std::all_of(rule.body.begin(), rule.body.end(), is_ordered)) return false;
    const RowSet told_hits = data_.rows_of(told.rule.head.condition) &= rows.cases;
    const double there =
        TermTest(empty_, told.evidence.output, {{&rows.cases}, {&told_hits}}).signed_score();
    return (there > 0) == told.evidence.is_higher;
  }

  // A finding has given one population more rows of some kind. If those came from the other rows
  // and are like them, then everything that goes with that kind differs within it: an echo, and no
  // news.
  bool is_echo(const Candidate& candidate, const RuleRows& rows) const {
    const Rule& rule = candidate.rule;
    const RowSet own = data_.rows_of_group(candidate.evidence.output);
    for (std::size_t clause = 0; clause < rule.body.size(); ++clause) {
      const auto has_head = [&](const Told& told) {
        return told.rule.head.condition.column == rule.body[clause].condition.column;
      };
      if (std::none_of(told_.begin(), told_.end(), has_head)) continue;
      const RuleRows around(data_, rule.without(clause));
      if (rough_gap(empty_, {{&around.cases}, {&around.hits}}).log_p < log_alpha_ - 2) continue;
      // By side, by whether the condition holds, and by whether the head does.
      std::array<std::array<Response, 2>, 2> cells{};
      around.cases.for_each([&](Row row) {
        Response& cell = cells[own.contains(row) ? 1 : 0][rows.cases.contains(row) ? 1 : 0];
        cell = {cell.mass + data_.mass(row),
                cell.total + (around.hits.contains(row) ? data_.mass(row) : 0)};
      });
      const auto support = [](const auto& side) {
        return side[1].mass / (side[0].mass + side[1].mass);
      };
      const auto share = [](Response cell) { return cell.total / cell.mass; };
      if (support(cells[0]) > support(cells[1])) std::swap(cells[0], cells[1]);
      const auto& [fewer, more] = cells;
      const double expected =
          (1 - support(fewer) / support(more)) * (share(fewer[0]) - share(fewer[1]));
      const double gap = share(more[1]) - share(fewer[1]);
      if (2 * std::abs(gap - expected) < std::abs(gap)) return true;
    }
    return false;
  }

  // Reports a candidate or not, and puts it in the model. Returns false if there is no room for it.
  bool take(Candidate best) {
    const Rule proposed = best.rule;
    Candidate candidate = simplify(std::move(best));
    if (!is_significant(candidate)) {
      absorb(proposed, cells_of(proposed));
      return true;
    }
    if (std::optional<Candidate> located = locate(candidate)) candidate = std::move(*located);
    std::optional<GapEvidence> own = own_evidence(candidate);
    if (const std::optional<Candidate> turned = own ? std::nullopt : turn_over(candidate)) {
      Candidate simple = simplify(*turned);
      own = simple.rule.body.empty() ? std::nullopt : own_evidence(simple);
      if (own) candidate = std::move(simple);
    }
    const Rule& rule = candidate.rule;
    const std::uint32_t column = rule.head.condition.column;
    RuleRows rows(data_, rule);
    const auto is_repeated = [&](const Told& told) { return repeats(told, candidate, rows); };
    const ColumnCells cells = cells_of(rule);
    const bool separates = rule.body.empty() && separates_a_group(data_, data_[column], cells);
    if (!own || is_echo(candidate, rows)) {
      standings_.mark(column, Standing::kHidden, {});
    } else if (separates || std::none_of(told_.begin(), told_.end(), is_repeated)) {
      if (told_.size() == options_.most_findings) return false;
      newest_ = told_.size();
      standings_.mark(column, Standing::kReported, newest_);
      result_.findings.push_back({rule, own->log_p, candidate.log_p_adjusted(),
                                  candidate.log_p_body, separates, model_.n_terms()});
      told_.push_back({rule, std::move(rows), candidate.evidence});
      runtime_.advance(1);
    }
    if (separates) {
      for (RuleSearch& search : searches_) search.set_aside(column);
    } else {
      absorb(rule, cells);
    }
    return true;
  }

  // The head's whole column within the body, so that a shifted column is not found again and again.
  ColumnCells cells_of(const Rule& rule) {
    const std::uint32_t column = rule.head.condition.column;
    ColumnCells cells(data_[column]);
    if (asks_if_head_is_missing(rule)) return cells;
    cells.split_at(rule.head.condition);
    const RowSet body = data_.rows_of(rule.body_conditions());
    // What this leaves of a huge difference is taken up in a later round.
    const double least_gain =
        std::max(kLeastCellGain + 2 * std::log(as_double(n_outputs())), 0.002 * rule.gain);
    for (std::size_t k = 0; k < n_outputs(); ++k) {
      cells.split_while_gaining(aimed(k).tally(column, body), gain_of(k), least_gain);
    }
    return cells;
  }

  // Whether the share of `part` in `whole` may be a finding of its own, which the model must then
  // leave for the search to find.
  bool may_be_reported(const RowSet& whole, const RowSet& part) const {
    if (whole.count() == part.count()) return false;
    const double bar = log_alpha_ - result_.coverage.least_price;
    const std::vector<Feature> features{{&whole}, {&part}};
    return rough_gap(model_, features).log_p < bar && rough_gap(empty_, features).log_p < bar;
  }

  void absorb(const Rule& rule, const ColumnCells& cells) {
    const std::uint32_t column = rule.head.condition.column;
    RuleRows rows(data_, rule);
    Term term = cells.term(!rule.body.empty() && !may_be_reported(data_.all(), rows.body),
                           !may_be_reported(rows.body, rows.cases), kDifferenceRidge);
    if (!rule.body.empty()) term.rows = std::make_shared<const RowSet>(std::move(rows.body));
    ModelTerm& described =
        result_.terms.emplace_back(ModelTerm{rule.body_conditions(), column, {}});
    for (const Code code : data_[column].level_codes())
      described.features.push_back(term.slots[code]);
    model_.add(std::move(term));
    if (rule.body.empty() && smoothness_[column] == Smoothness::kWanted) {
      add_smoothly(model_, column);
      smoothness_[column] = Smoothness::kAdded;
    }
    model_.fit_all();
    aim_.reset();
  }

  const Dataset& data_;
  FindingOptions options_;
  Runtime& runtime_;
  double log_alpha_;
  const Model empty_;
  Model model_;
  std::vector<RuleSearch> searches_;
  std::vector<Slope> slopes_;
  std::optional<std::size_t> aim_;
  bool has_searched_ = false;
  Standings standings_;
  std::optional<std::size_t> newest_;
  std::vector<Smoothness> smoothness_ = std::vector<Smoothness>(data_.predictors().size());
  std::vector<Told> told_;
  Differences result_;
};

// A model of several columns that plainly differ has a cell for nearly every row. On millions of
// rows that would take minutes and gigabytes, and a sample of a million shows such columns just as
// well.
double affordable_share(const Dataset& data, Runtime& runtime) {
  constexpr double kSampleRows = 1e6;
  constexpr double kMostCells = 3e5;
  constexpr double kLeastGroupRows = 1000;
  double share = kSampleRows / as_double(data.size());
  for (std::size_t k = 0; k < data.n_groups(); ++k)
    share = std::max(share, kLeastGroupRows / data.group_mass(k));
  if (share > 0.5) return 1;
  const Model model(data, Target::groups(data), runtime);
  std::vector<Slope> slopes;
  model.find_slopes(0, slopes);
  const Gain gain = Gain::likelihood_ratio(model.target().mean(0));
  std::vector<std::uint32_t> columns(data.predictors().size());
  std::iota(columns.begin(), columns.end(), 0);
  const std::vector<Tally> tallies = tally_columns(data, slopes.data(), data.all(), columns);
  double n_cells = 1;
  for (const std::uint32_t c : columns) {
    ColumnCells cells(data[c]);
    cells.split_while_gaining(tallies[c], gain, 2 * kLeastCellGain);
    n_cells *= as_double(cells.size());
  }
  return n_cells > kMostCells ? share : 1;
}

}  // namespace

Differences find_differences(const Dataset& data, const FindingOptions& options, Runtime& runtime) {
  const double share = affordable_share(data, runtime);
  if (share == 1) return DifferenceFinder(data, options, runtime).run();
  const Dataset sample(data, share);
  Differences found = DifferenceFinder(sample, options, runtime).run();
  found.coverage.n_searched = sample.n_counted();
  return found;
}

}  // namespace druid::fit
