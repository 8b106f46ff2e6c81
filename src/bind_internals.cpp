// Parts of the core that the tests examine on their own.
#include <algorithm>
#include <memory>

#include "bind_search.h"
#include "mine/selection.h"

namespace {

// Makes every set of conditions a body.
class EveryBody : public druid::CountSource, public druid::BodyCounter {
 public:
  double distinct_rows() override { return 1; }
  double most_distinct_rows() const override { return 1; }
  void prepare(const druid::Lattice& /*lattice*/, double /*n_bodies*/) override {}
  std::unique_ptr<BodyCounter> counter(const druid::Lattice& /*lattice*/) const override {
    return std::make_unique<EveryBody>();
  }
  double nanoseconds_per_count() const override { return 1; }
  void count(druid::BodyId /*body*/, std::size_t /*length*/, const druid::Item* /*items*/,
             std::size_t n_items, druid::Counts* out) override {
    std::fill_n(out, n_items, druid::Counts::of(1, 1));
  }
};

// From a row of cases1, hits1, cases2 and hits2.
druid::RuleCounts as_rule_counts(const Rcpp::NumericMatrix& counts, int row) {
  return {druid::as_counts(counts(row, 0), counts(row, 2)),
          druid::as_counts(counts(row, 1), counts(row, 3))};
}

druid::RowSet as_row_set(const Rcpp::LogicalVector& rows) {
  druid::RowSet set(rows.size());
  for (R_xlen_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) set.insert(row);
  }
  return set;
}

std::vector<int> as_positions(const druid::RowSet& set) {
  std::vector<int> rows;
  set.for_each([&](std::size_t row) { rows.push_back(static_cast<int>(row) + 1); });
  return rows;
}

std::vector<druid::Word*> words_of(std::vector<druid::RowSet>& sets) {
  std::vector<druid::Word*> words;
  words.reserve(sets.size());
  for (druid::RowSet& set : sets) words.push_back(set.words());
  return words;
}

}  // namespace

// Which of these rules, all with one head, are outstanding. `bodies` has a row for each rule and a
// column for each condition.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_select_among(const Rcpp::LogicalMatrix& bodies,
                                   const Rcpp::NumericMatrix& counts, int cache_entries,
                                   int least_followed, const Rcpp::List& engine) {
  druid::Runtime runtime = druid::as_runtime(engine);
  druid::Settings settings;
  settings.thresholds.min_rows = druid::Counts::of(1, 1);
  const druid::ColumnProfile column{{druid::Counts::of(1, 1), druid::Counts::of(1, 1)}};
  const druid::Vocabulary vocabulary({static_cast<std::size_t>(bodies.ncol()), column},
                                     druid::Counts::of(2, 2), settings);
  druid::Lattice lattice(vocabulary, settings.thresholds.min_rows);
  EveryBody source;
  while (!lattice.is_complete()) lattice.grow(source, druid::kMostBodies, runtime);

  std::vector<druid::Rule> rules;
  for (int r = 0; r < bodies.nrow(); ++r) {
    druid::BodyId body = druid::kEmptyBody;
    for (int c = 0; c < bodies.ncol(); ++c)
      body = bodies(r, c) != 0 ? lattice.child(body, c) : body;
    rules.push_back({as_rule_counts(counts, r), body});
  }
  const druid::BodyIndex index(vocabulary, lattice, runtime);
  druid::Selector selector(
      lattice, index, {druid::PreferTest::kBinomial, 0.05}, runtime,
      {static_cast<std::size_t>(cache_entries), static_cast<druid::Node>(least_followed), 0});
  std::vector<bool> outstanding(rules.size());
  for (const druid::Selector::Candidate& candidate : selector.select(rules)) {
    for (std::size_t r = 0; r < rules.size(); ++r) {
      if (rules[r].body == candidate.rule.body) outstanding[r] = candidate.is_outstanding;
    }
  }
  return outstanding;
}

// For each row of the longer rule's cases and hits and then the shorter rule's, in one population,
// the p-value and the decision that the search would reach.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_test_preference(const Rcpp::NumericMatrix& counts, bool fisher, double alpha) {
  druid::Preference preference(fisher ? druid::PreferTest::kFisher : druid::PreferTest::kBinomial,
                               alpha);
  std::vector<double> p;
  std::vector<bool> significant;
  for (int r = 0; r < counts.nrow(); ++r) {
    const druid::RuleCounts longer{druid::as_counts(counts(r, 0), 1),
                                   druid::as_counts(counts(r, 1), 1)};
    const druid::RuleCounts shorter{druid::as_counts(counts(r, 2), 1),
                                    druid::as_counts(counts(r, 3), 1)};
    p.push_back(preference.p_value(druid::sample_of(longer, 0), druid::sample_of(shorter, 0)));
    significant.push_back(preference.differs(longer, shorter));
  }
  return Rcpp::List::create(Rcpp::Named("p") = p, Rcpp::Named("significant") = significant);
}

// What each instruction set that this processor has makes of `codes`, which count from 1.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_translate_codes(const std::vector<int>& codes, const Rcpp::IntegerVector& values) {
  const std::vector<std::uint32_t> table(values.begin(), values.end());
  Rcpp::List results;
  for (const druid::Kernels& kernels : druid::supported_kernels()) {
    std::vector<std::uint32_t> out(codes.size());
    kernels.translate(codes.data(), codes.size(),
                      {table.data(), 1, static_cast<std::uint32_t>(table.size() - 1)}, out.data());
    results[kernels.name] = out;
  }
  return results;
}

// For each instruction set, whether each code is 0, then 1, and so on below `n_sets`. A word of
// unmarked rows comes first.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_mark_codes(const Rcpp::IntegerVector& codes, int n_sets) {
  const std::vector<std::uint32_t> own(codes.begin(), codes.end());
  const std::size_t n_rows = druid::kWordBits + own.size();
  Rcpp::List results;
  for (const druid::Kernels& kernels : druid::supported_kernels()) {
    std::vector<druid::RowSet> sets(n_sets, druid::RowSet(n_rows));
    kernels.mark_codes(own.data(), own.size(), {words_of(sets).data(), sets.size(), 1});
    Rcpp::LogicalMatrix marked(static_cast<int>(n_rows), n_sets);
    for (int s = 0; s < n_sets; ++s) sets[s].for_each([&](std::size_t i) { marked(i, s) = 1; });
    results[kernels.name] = marked;
  }
  return results;
}

// For each instruction set, `weight` times the sum of each row of `bits`, which has one for each
// bit of a vector. It is NA if it needs more than `n_digits` binary digits.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_add_bits(const Rcpp::LogicalMatrix& bits, int weight, std::size_t n_digits) {
  constexpr std::size_t kBits = druid::kVectorWords * druid::kWordBits;
  const druid::RowSet all = as_row_set(bits);
  std::vector<std::uint16_t> starts(bits.ncol());
  for (std::size_t r = 0; r < starts.size(); ++r) starts[r] = r * druid::kVectorWords;
  Rcpp::List results;
  for (const druid::Kernels& kernels : druid::supported_kernels()) {
    druid::RowSet digits((n_digits + 1) * kBits);
    kernels.add_rows(
        {all.words(), starts.data(), starts.size(), static_cast<std::uint64_t>(weight)}, n_digits,
        digits.words());
    std::vector<int> sums(kBits);
    digits.for_each([&](std::size_t bit) {
      int& sum = sums[bit % kBits];
      sum = bit / kBits < n_digits ? sum + (1 << bit / kBits) : NA_INTEGER;
    });
    results[kernels.name] = sums;
  }
  return results;
}

// What each instruction set that this processor has makes of two sets of rows. Word w weighs
// 2^(w mod 3), and compression starts a new word after every three.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_run_kernels(const Rcpp::LogicalVector& first, const Rcpp::LogicalVector& second) {
  const druid::RowSet a = as_row_set(first);
  const druid::RowSet b = as_row_set(second);
  const std::size_t words = a.n_words();
  std::vector<druid::CommonWord> some;  // The even rows of every third word.
  for (std::size_t w = 0; w < words; w += 3) some.push_back({w, ~druid::Word{0} / 3});
  druid::AlignedWords shifts(words);
  std::vector<std::uint32_t> starts(words + 1);
  for (std::size_t w = 0; w < words; ++w) {
    shifts[w] = w % 3;
    starts[w + 1] = druid::round_up(starts[w] + druid::bit_count(b.words()[w]),
                                    w % 3 == 2 ? druid::kWordBits : 1);
  }
  const std::vector<const druid::Word*> sets{a.words(), b.words(), a.words(), b.words(),
                                             b.words(), a.words(), b.words()};

  Rcpp::List results;
  for (const druid::Kernels& kernels : druid::supported_kernels()) {
    druid::RowSet both(first.size());
    kernels.intersect(a.words(), b.words(), words, both.words());
    std::vector<druid::Counts> counts(sets.size());
    kernels.count_weighted(a.words(), shifts.data(), words, sets.data(), sets.size(),
                           counts.data());
    std::vector<double> weighted(sets.size());
    std::transform(counts.begin(), counts.end(), weighted.begin(),
                   [](druid::Counts n) { return n[0]; });
    std::vector<druid::CommonWord> common(words);
    common.resize(kernels.find_common(
        sets.data(), 2, 0, (druid::Word{1} << words / druid::kVectorWords) - 1, common.data()));
    druid::RowSet found(first.size());
    for (const druid::CommonWord& word : common) found.words()[word.index] = word.bits;
    std::vector<druid::RowSet> compressed(sets.size(),
                                          druid::RowSet((words + 1) * druid::kWordBits));
    kernels.compress(sets.data(), sets.size(), {b.words(), starts.data(), words},
                     words_of(compressed).data());
    std::vector<std::vector<int>> places(sets.size());
    std::transform(compressed.begin(), compressed.end(), places.begin(), as_positions);
    const druid::NestedCounts listed =
        kernels.count_listed(some.data(), some.size(), a.words(), b.words());
    using Rcpp::_;
    results[kernels.name] = Rcpp::List::create(
        _["intersection"] = as_positions(both),
        _["count"] = kernels.count_common(a.words(), b.words(), words), _["weighted"] = weighted,
        _["found"] = as_positions(found), _["compressed"] = places,
        _["listed"] = Rcpp::NumericVector::create(listed.outer, listed.inner));
  }
  return results;
}
