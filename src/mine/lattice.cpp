#include "mine/lattice.h"

#include <atomic>
#include <cmath>
#include <memory>

namespace druid {
namespace {

struct Child {
  Counts support;
  BodyId parent = kNoBody;
  Item item = kNoItem;
};

// A block grows without a copy only once it has left the heap. Asking for far more room makes a
// large lattice leave while the copy, which has one thread, is still short.
std::size_t spare_bodies(std::size_t n_bodies, double most_bodies) {
  constexpr std::size_t kLarge = std::size_t{1} << 20U;
  if (n_bodies < kLarge) return 0;
  return static_cast<std::size_t>(std::min(16 * as_double(n_bodies), most_bodies)) - n_bodies;
}

}  // namespace

struct alignas(64) Lattice::Growth {
  std::unique_ptr<BodyCounter> counter;
  std::vector<Item> candidates;
  std::vector<Counts> supports;
  std::vector<Child> children;
};

Lattice::Lattice(const Vocabulary& vocabulary, Counts min_rows)
    : vocabulary_(vocabulary), min_rows_(min_rows), bodies_(1) {
  bodies_[kEmptyBody] = {vocabulary.totals(), kNoBody, kNoItem, 0, 0};
}

// A body can be extended only by the item of a later sibling.
void Lattice::extend(BodyId body, Growth& growth) const {
  const Body& own = bodies_[body];
  const Body& parent = bodies_[own.parent];
  const BodyId siblings_end = parent.first_child + parent.n_children;
  const std::uint32_t column = vocabulary_[own.item].column;
  growth.candidates.clear();
  growth.supports.clear();
  for (BodyId sibling = body + 1; sibling < siblings_end; ++sibling) {
    if (vocabulary_[bodies_[sibling].item].column == column) continue;
    growth.candidates.push_back(bodies_[sibling].item);
    growth.supports.push_back(bodies_[sibling].support);
  }
  if (own.support != parent.support && !growth.candidates.empty()) {
    growth.counter->count(body, max_length(), growth.candidates.data(), growth.candidates.size(),
                          growth.supports.data());
  }
  for (std::size_t c = 0; c < growth.candidates.size(); ++c) {
    if (growth.supports[c].reaches(min_rows_)) {
      growth.children.push_back({growth.supports[c], body, growth.candidates[c]});
    }
  }
}

bool Lattice::grow(CountSource& source, double most_bodies, Runtime& runtime) {
  const BodyId first = first_of_length(max_length());
  const std::size_t n_parents = size() - first;
  const double n_candidates = most_bodies_after_growth() - as_double(size());
  std::vector<std::vector<Child>> children;
  std::atomic<std::size_t> n_bodies{size()};
  const auto is_too_many = [&] { return as_double(n_bodies.load()) > most_bodies; };

  if (max_length() == 0) {
    children.emplace_back();
    for (Item item = 0; item < vocabulary_.n_body_items(); ++item) {
      children[0].push_back({vocabulary_[item].rows, kEmptyBody, item});
    }
    n_bodies += children[0].size();
  } else if (n_candidates > 0) {
    source.prepare(*this, std::min(most_bodies, as_double(size()) + n_candidates));
    const double cost = n_candidates * (source.nanoseconds_per_count() + 10);
    constexpr double kNanosecondsPerTask = 50e3;
    const auto batch = static_cast<std::size_t>(
        std::ceil(as_double(n_parents) * std::min(1.0, kNanosecondsPerTask / cost)));
    children.resize(divide_up(n_parents, batch));
    std::vector<Growth> growths(runtime.threads());
    for (Growth& growth : growths) growth.counter = source.counter(*this);
    runtime.begin_stage("Finding bodies", children.size());
    runtime.for_each(children.size(), cost, [&](std::size_t task, unsigned worker) {
      if (is_too_many()) return;
      Growth& growth = growths[worker];
      growth.children.clear();
      for (std::size_t i = task * batch; i < std::min((task + 1) * batch, n_parents); ++i) {
        extend(static_cast<BodyId>(first + i), growth);
      }
      n_bodies += growth.children.size();
      children[task] = growth.children;
      runtime.advance(1);
    });
  }
  if (is_too_many()) return false;

  is_complete_ = n_bodies == size();
  if (is_complete_) return true;
  std::vector<std::size_t> starts{size()};
  for (const std::vector<Child>& batch : children) starts.push_back(starts.back() + batch.size());
  bodies_.resize(n_bodies, spare_bodies(n_bodies, most_bodies));
  std::atomic<std::uint64_t> n_pairs{0};
  // No two batches share a parent.
  const auto join = [&](std::size_t batch, unsigned /*worker*/) {
    auto body = static_cast<BodyId>(starts[batch]);
    std::uint64_t n_own_pairs = 0;
    for (const Child& child : children[batch]) {
      Body& parent = bodies_[child.parent];
      n_own_pairs += parent.n_children;
      if (parent.n_children++ == 0) parent.first_child = body;
      bodies_[body++] = {child.support, child.parent, child.item, 0, 0};
    }
    children[batch] = std::vector<Child>();
    n_pairs += n_own_pairs;
  };
  runtime.for_each(children.size(), as_double(size() - starts[0]) * 5, join);
  n_sibling_pairs_ = n_pairs;
  length_starts_.push_back(static_cast<BodyId>(size()));
  return true;
}

double Lattice::most_bodies_after_growth() const {
  if (max_length() == 0) return 1.0 + vocabulary_.n_body_items();
  return as_double(size() + n_sibling_pairs_);
}

// A body can take on several of its children's items at once if the rows that each would lose,
// added up, leave enough. Every subset of the result is a body.
double Lattice::least_bodies(std::size_t max_length, Runtime& runtime) const {
  if (this->max_length() == 0) return 1;
  const std::size_t length = this->max_length() - 1;
  std::atomic<std::size_t> longest{length + 1};
  runtime.for_range(first_of_length(length), first_of_length(length + 1), 3, [&](std::size_t b) {
    const Body& body = bodies_[b];
    Counts spare = body.support - min_rows_;
    std::size_t reached = length;
    std::size_t known = longest;
    for (BodyId c = body.n_children; c > 0 && reached + c > known; --c) {
      const Counts lost = body.support - bodies_[body.first_child + c - 1].support;
      if (!spare.reaches(lost)) continue;
      spare = spare - lost;
      ++reached;
    }
    while (reached > known && !longest.compare_exchange_weak(known, reached)) continue;
  });
  return count_subsets(longest, max_length);
}

BodyId Lattice::find(const Item* items, std::size_t length) const {
  BodyId body = kEmptyBody;
  for (std::size_t i = 0; i < length && body != kNoBody; ++i) body = child(body, items[i]);
  return body;
}

double count_subsets(std::size_t n, std::size_t most) {
  double total = 1;
  double of_size = 1;
  for (std::size_t size = 1; size <= std::min(n, most); ++size) {
    of_size = of_size * as_double(n - size + 1) / as_double(size);
    total += of_size;
  }
  return total;
}

}  // namespace druid
