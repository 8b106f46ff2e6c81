#include "mine/fed_counts.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "mine/lattice.h"
#include "mine/packing.h"

namespace druid {

std::vector<Counts> count_bodies(const BodyList& bodies, const std::vector<Part>& parts,
                                 const Vocabulary& vocabulary, Runtime& runtime) {
  ItemRows packed;
  pack_rows(runs_of(parts), ItemCodes(parts, vocabulary), vocabulary, runtime, packed);
  std::vector<Item> items(vocabulary.size());
  std::iota(items.begin(), items.end(), Item{0});
  std::vector<Counts> counts(bodies.size() * items.size());
  // The rows of each prefix of the last body, most of which the next one shares.
  std::vector<RowSet> path(bodies.length);
  for (std::size_t b = 0; b < bodies.size(); ++b) {
    const Item* body = &bodies.items[b * bodies.length];
    const Item* fresh =
        b == 0 ? body : std::mismatch(body, body + bodies.length, body - bodies.length).first;
    for (auto i = static_cast<std::size_t>(fresh - body); i < bodies.length; ++i) {
      packed.intersect(i == 0 ? packed.all() : path[i - 1], body[i], path[i]);
    }
    packed.count(path.back(), items.data(), items.size(), &counts[b * items.size()]);
    runtime.check();
  }
  return counts;
}

class FedCounts::Reader : public BodyCounter {
 public:
  Reader(const FedCounts& source, const Lattice& lattice) : source_(source), lattice_(lattice) {}

  void count(BodyId body, std::size_t length, const Item* items, std::size_t n_items,
             Counts* out) override {
    const std::size_t place = body - lattice_.first_of_length(length);
    const Counts* counts = &source_.by_length_[length - 1][place * source_.n_items_];
    std::transform(items, items + n_items, out, [&](Item item) { return counts[item]; });
  }

 private:
  const FedCounts& source_;
  const Lattice& lattice_;
};

FedCounts::FedCounts(Feed feed, double distinct_rows, const Vocabulary& vocabulary,
                     Runtime& runtime)
    : feed_(std::move(feed)),
      distinct_rows_(distinct_rows),
      n_items_(vocabulary.size()),
      runtime_(runtime) {}

void FedCounts::prepare(const Lattice& lattice, double /*n_bodies*/) {
  // What a count takes while the host receives it.
  constexpr double kBytesInTransit = 64;
  for (std::size_t length = by_length_.size() + 1; length <= lattice.max_length(); ++length) {
    const BodyId first = lattice.first_of_length(length);
    const std::size_t n_bodies = lattice.first_of_length(length + 1) - first;
    runtime_.charge(as_double(n_bodies * n_items_ * sizeof(Counts)));
    runtime_.require(as_double(n_bodies * n_items_) * kBytesInTransit);
    BodyList bodies{length, std::vector<Item>(n_bodies * length)};
    for (BodyId b = 0; b < n_bodies; ++b) lattice.items(first + b, &bodies.items[b * length]);
    by_length_.push_back(feed_(bodies));
    if (by_length_.back().size() != n_bodies * n_items_) {
      throw std::length_error("The counts do not match the bodies.");
    }
  }
}

std::unique_ptr<BodyCounter> FedCounts::counter(const Lattice& lattice) const {
  return std::make_unique<Reader>(*this, lattice);
}

}  // namespace druid
