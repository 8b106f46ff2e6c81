#include "fit/dataset.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

namespace druid::fit {
namespace {

// One array from all the parts, end to end; empty if they have none.
template <typename To, typename From>
std::vector<To> join(const std::vector<Observations>& parts, const From* Observations::*field,
                     From shift = 0) {
  std::vector<To> joined;
  for (const Observations& part : parts) {
    for (std::size_t row = 0; part.*field != nullptr && row < part.table.n_rows; ++row) {
      joined.push_back(static_cast<To>((part.*field)[row] + shift));
    }
  }
  return joined;
}

// Reads one column of all the parts. `levels` is room for that.
std::vector<Code> read_codes(const std::vector<Observations>& parts, std::size_t column, Role role,
                             const std::vector<std::uint32_t>& counts, std::vector<Level>& levels,
                             Predictor& predictor) {
  levels.resize(counts.size());
  Level* next = levels.data();
  for (const Observations& part : parts) {
    part.table.columns[column].read(part.table.rows(), next);
    next += part.table.n_rows;
  }
  const EncodedColumn& first = parts.front().table.columns[column];
  std::vector<std::uint64_t> level_rows(first.n_levels + 1);
  for (std::size_t row = 0; row < levels.size(); ++row) level_rows[levels[row]] += counts[row];
  predictor = Predictor(first, {level_rows.begin(), level_rows.end()}, role);
  std::vector<Code> codes(levels.size());
  std::transform(
      levels.begin(), levels.end(), codes.begin(),
      [code_of = predictor.level_codes().data()](Level level) { return code_of[level]; });
  return codes;
}

// Two rows are taken to be copies if 96 bits of their hashes agree.
struct Fingerprint {
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  void absorb(std::uint64_t word) {
    first = (first ^ word) * 0x9e3779b97f4a7c15;
    first ^= first >> 29U;
    second = (second + word + first) * 0xd6e8feb86659fd93;
    second ^= second >> 32U;
  }
};

struct Key {
  std::uint64_t hash;
  std::uint32_t check;
  Row row;
};

// Sorts by hash: first into buckets by its top bits, then each bucket.
void sort_keys(std::vector<Key>& keys, Runtime& runtime) {
  const auto less = [](const Key& a, const Key& b) {
    return a.hash != b.hash ? a.hash < b.hash : a.check < b.check;
  };
  const auto deal = [](const Key* from, std::size_t n, unsigned skipped, unsigned bits, Key* to) {
    const auto bucket = [&](const Key& key) { return key.hash << skipped >> (64 - bits); };
    std::vector<std::uint32_t> ends((std::size_t{1} << bits) + 1);
    for (std::size_t i = 0; i < n; ++i) ++ends[bucket(from[i]) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    for (std::size_t i = 0; i < n; ++i) to[ends[bucket(from[i])]++] = from[i];
    ends.pop_back();
    return ends;
  };
  constexpr std::size_t kFewKeys = 1U << 18U;
  const unsigned top_bits = keys.size() > kFewKeys ? 8 : 1;
  std::vector<Key> dealt(keys.size());
  const std::vector<std::uint32_t> ends = deal(keys.data(), keys.size(), 0, top_bits, dealt.data());
  runtime.for_each(ends.size(), as_double(keys.size()) * 20, [&](std::size_t b, unsigned) {
    const std::size_t first = b == 0 ? 0 : ends[b - 1];
    const std::size_t n = ends[b] - first;
    unsigned bits = 1;
    while (bits < 16 && (std::size_t{2} << bits) < n) ++bits;
    Key* out = keys.data() + first;
    std::uint32_t start = 0;
    for (const std::uint32_t end : deal(dealt.data() + first, n, top_bits, bits, out)) {
      if (!std::is_sorted(out + start, out + end, less)) std::sort(out + start, out + end, less);
      start = end;
    }
  });
}

// Null `values` give none.
template <typename T>
std::vector<T> pick_rows(const T* values, const std::vector<Row>& rows) {
  if (values == nullptr) return {};
  std::vector<T> kept(rows.size());
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = values[rows[i]];
  return kept;
}

template <typename T>
std::vector<T> pick_rows(const std::vector<T>& values, const std::vector<Row>& rows) {
  return pick_rows(values.empty() ? nullptr : values.data(), rows);
}

// The tests fill bytes, which the compiler can do many at a time, and a product gathers them as
// bits.
template <typename IsIn>
RowSet mark_rows(const Code* codes, std::size_t n_rows, IsIn is_in) {
  RowSet rows(n_rows);
  const std::size_t whole = n_rows / kWordBits;
  for (std::size_t w = 0; w < whole; ++w) {
    std::array<Code, kWordBits> flags{};
    for (std::size_t bit = 0; bit < kWordBits; ++bit)
      flags[bit] = is_in(codes[w * kWordBits + bit]);
    Word word = 0;
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < kWordBits; byte += 8) {
      Word eight = 0;
      std::memcpy(&eight, &flags[byte], sizeof eight);
      constexpr Word kGather =
          __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0x0102040810204080 : 0x8040201008040201;
      word |= (eight * kGather >> 56U) << byte;
    }
    rows.words()[w] = word;
  }
  for (std::size_t row = whole * kWordBits; row < n_rows; ++row) {
    if (is_in(codes[row]) != 0) rows.insert(row);
  }
  return rows;
}

RowSet mark_run(const Code* codes, std::size_t n_rows, std::size_t low, std::size_t high) {
  return mark_rows(
      codes, n_rows,
      [first = static_cast<Code>(low), span = static_cast<Code>(high - low - 1)](Code code) {
        return static_cast<Code>(static_cast<Code>(code - first) <= span);
      });
}

}  // namespace

Dataset::Dataset(const std::vector<Observations>& parts, const std::vector<Role>& roles,
                 Runtime& runtime)
    : predictors_(roles.size()) {
  std::size_t n_given = 0;
  for (const Observations& part : parts) n_given += part.table.n_rows;
  if (n_given > std::numeric_limits<Row>::max()) throw MemoryLimit();
  // Two codes for each cell; and for each row its key, slope, model cell and roles.
  constexpr double kBytesPerRow = 56;
  runtime.charge(as_double(n_given) * (2 * as_double(roles.size()) + kBytesPerRow));

  counts_.reserve(n_given);
  groups_.reserve(n_given);
  for (const Observations& part : parts) {
    for (std::size_t row = 0; row < part.table.n_rows; ++row) {
      counts_.push_back(static_cast<std::uint32_t>(part.frequency(row)));
      groups_.push_back(static_cast<Code>(part.population(row)));
    }
  }
  outcomes_ = join<double>(parts, &Observations::outcomes);
  weights_ = join<double>(parts, &Observations::weights);
  clusters_ = join<std::uint32_t>(parts, &Observations::clusters, -1);

  std::vector<std::vector<Code>> codes(roles.size());
  const double n_cells = as_double(n_given * roles.size());
  runtime.begin_stage("Reading columns", roles.size());
  {
    std::vector<std::vector<Level>> levels(runtime.threads());
    runtime.for_each(roles.size(), 5 * n_cells, [&](std::size_t c, unsigned worker) {
      codes[c] = read_codes(parts, c, roles[c], counts_, levels[worker], predictors_[c]);
      runtime.advance(1);
    });
  }

  runtime.begin_stage("Merging equal rows", 0);
  std::vector<Key> keys(n_given);
  for_each_chunk(n_given, as_double(roles.size()) + 10, runtime,
                 [&](std::size_t first, std::size_t end) {
                   for (std::size_t row = first; row < end; ++row) {
                     Fingerprint print;
                     std::uint64_t word = groups_[row];
                     for (std::size_t c = 0; c < codes.size(); ++c) {
                       if (c % 8 == 7) print.absorb(std::exchange(word, 0));
                       word = word << 8U | codes[c][row];
                     }
                     print.absorb(word);
                     for (const std::vector<double>* numbers : {&outcomes_, &weights_}) {
                       if (numbers->empty()) continue;
                       std::memcpy(&word, &(*numbers)[row], sizeof word);
                       print.absorb(word);
                     }
                     print.absorb(clusters_.empty() ? 1 : clusters_[row]);
                     keys[row] = {print.second, static_cast<std::uint32_t>(print.first),
                                  static_cast<Row>(row)};
                   }
                 });
  sort_keys(keys, runtime);
  std::vector<Row> kept;
  std::vector<std::uint32_t> merged_counts;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::uint32_t count = parts.front().frequencies == nullptr ? 1 : counts_[keys[i].row];
    if (i > 0 && keys[i].hash == keys[i - 1].hash && keys[i].check == keys[i - 1].check) {
      merged_counts.back() += count;
    } else {
      kept.push_back(keys[i].row);
      merged_counts.push_back(count);
    }
  }
  keys = std::vector<Key>();
  counts_ = std::move(merged_counts);
  runtime.for_each(roles.size(), 3 * n_cells, [&](std::size_t c, unsigned /*worker*/) {
    predictors_[c].set_codes(pick_rows(std::exchange(codes[c], {}), kept));
  });
  keep_roles_of(*this, kept);
}

Dataset::Dataset(const Dataset& whole, double share) {
  std::vector<Row> kept;
  double passed = 0;
  for (Row row = 0; row < whole.size(); ++row) {
    passed += share * whole.count(row);
    if (passed < 1) continue;
    kept.push_back(row);
    counts_.push_back(static_cast<std::uint32_t>(passed));
    passed -= counts_.back();
  }
  for (const Predictor& predictor : whole.predictors_) {
    predictors_.emplace_back(predictor).set_codes(pick_rows(predictor.codes(), kept));
  }
  keep_roles_of(whole, kept);
}

// The counts must already be those of the rows.
void Dataset::keep_roles_of(const Dataset& from, const std::vector<Row>& rows) {
  groups_ = pick_rows(from.groups_, rows);
  outcomes_ = pick_rows(from.outcomes_, rows);
  weights_ = pick_rows(from.weights_, rows);
  clusters_ = pick_rows(from.clusters_, rows);
  all_ = RowSet::all(size());
  if (!clusters_.empty()) n_clusters_ = *std::max_element(clusters_.begin(), clusters_.end()) + 1;
  scale_weights();
  group_masses_.resize(*std::max_element(groups_.begin(), groups_.end()) + 1);
  for (Row row = 0; row < size(); ++row) {
    group_masses_[groups_[row]] += mass(row);
    n_counted_ += count(row);
  }
  total_mass_ = std::accumulate(group_masses_.begin(), group_masses_.end(), 0.0);
}

void Dataset::scale_weights() {
  double sum = 0;
  double squares = 0;
  for (Row row = 0; row < weights_.size(); ++row) {
    sum += mass(row);
    squares += mass(row) * weights_[row];
  }
  for (double& weight : weights_) weight *= sum / squares;
}

RowSet Dataset::rows_of(const Condition& condition) const {
  const Code* codes = predictors_[condition.column].codes();
  if (condition.bounds.size() == 2)
    return mark_run(codes, size(), condition.bounds[0], condition.bounds[1]);
  std::array<Code, 256> is_in{};
  for (std::size_t i = 0; i < condition.bounds.size(); i += 2) {
    std::fill(is_in.begin() + condition.bounds[i], is_in.begin() + condition.bounds[i + 1], 1);
  }
  return mark_rows(codes, size(), [&](Code code) { return is_in[code]; });
}

RowSet Dataset::rows_of(const std::vector<Condition>& conjunction) const {
  RowSet rows = all_;
  for (const Condition& condition : conjunction) rows &= rows_of(condition);
  return rows;
}

RowSet Dataset::rows_of_group(std::size_t group) const {
  return mark_run(groups(), size(), group, group + 1);
}

RowSet Dataset::known_rows(std::uint32_t column) const {
  const Code n_codes = predictors_[column].n_codes();
  return predictors_[column].rows_of(n_codes) == 0 ? all_ : rows_of({column, {0, n_codes}});
}

}  // namespace druid::fit
