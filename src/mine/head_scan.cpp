#include <algorithm>
#include <memory>
#include <vector>

#include "mine/head_bounds.h"
#include "mine/search.h"

namespace druid {
namespace {

// A body with its descendants.
struct Branch {
  Counts least_support;
  BodyId n_bodies = 0;
};

UnfilledArray<Branch> measure_branches(const Lattice& lattice, Runtime& runtime) {
  UnfilledArray<Branch> branches(lattice.size());
  const auto measure = [&](std::size_t b) {
    const Lattice::Body& body = lattice[static_cast<BodyId>(b)];
    Branch branch{body.support, 1};
    for (BodyId c = body.first_child; c < body.first_child + body.n_children; ++c) {
      branch.least_support = lesser_of_each(branch.least_support, branches[c].least_support);
      branch.n_bodies += branches[c].n_bodies;
    }
    branches[b] = branch;
  };
  for (std::size_t length = lattice.max_length() + 1; length-- > 0;) {
    runtime.for_range(lattice.first_of_length(length), lattice.first_of_length(length + 1), 5,
                      measure);
  }
  return branches;
}

// Walks the lattice depth first, carrying down the heads that may still discriminate.
class alignas(64) HeadScanner {
 public:
  HeadScanner(const Vocabulary& vocabulary, const Lattice& lattice,
              const UnfilledArray<Branch>& branches, const Thresholds& thresholds,
              const CountSource& source, RuleStore& store, unsigned worker)
      : vocabulary_(vocabulary),
        lattice_(lattice),
        branches_(branches),
        thresholds_(thresholds),
        counter_(source.counter(lattice)),
        store_(store),
        batch_{0, worker},
        path_(lattice.max_length() + 1) {
    Frame& root = path_[0];
    root.body = kEmptyBody;
    for (const Vocabulary::HeadColumn& column : vocabulary.head_columns()) {
      for (const Item head : column.heads) root.heads.push_back({vocabulary[head].rows, head});
      const Counts missing = column.missing == kNoItem ? Counts{} : vocabulary[column.missing].rows;
      root.columns.push_back({missing, column.column, column.missing,
                              static_cast<std::uint32_t>(root.heads.size()), false});
    }
    root.n_columns = root.columns.size();
  }

  // Scans one batch of `size` bodies, in depth-first order.
  void scan(std::size_t batch, std::size_t size) {
    batch_.number = static_cast<std::uint32_t>(batch);
    first_ = batch * size;
    last_ = first_ + size;
    visit(kEmptyBody, 0, 0);
  }

 private:
  struct Head {
    Counts hits;
    Item item = kNoItem;
  };
  struct Column {
    Counts missing;
    std::uint32_t index = 0;
    Item missing_item = kNoItem;
    std::uint32_t heads_end = 0;
    // Its heads and missing cells cover the rows, so the last head's hits are what is left.
    bool is_exhaustive = false;
  };
  struct Frame {
    BodyId body = kNoBody;
    std::vector<Head> heads;
    std::vector<Column> columns;
    std::size_t n_columns = 0;
  };

  void visit(BodyId body, std::size_t length, std::size_t place) {
    Frame& frame = path_[length];
    if (frame.body != body) {
      descend(path_[length - 1], body, length, frame);
      offer_branch(frame, length);
    }
    if (frame.n_columns == 0) return;
    if (place++ >= first_) store_rules(frame);
    const Lattice::Body& own = lattice_[body];
    for (BodyId c = own.first_child; c < own.first_child + own.n_children && place < last_; ++c) {
      if (place + branches_[c].n_bodies > first_) visit(c, length + 1, place);
      place += branches_[c].n_bodies;
    }
  }

  void descend(const Frame& parent, BodyId body, std::size_t length, Frame& frame) {
    const std::size_t n_wanted = choose_heads(parent, body, frame);
    const Counts support = lattice_[body].support;
    if (support == lattice_[parent.body].support) return;
    if (n_wanted > 0) counter_->count(body, length, wanted_.data(), n_wanted, counted_.data());

    const Counts* counted = counted_.data();
    Head* head = frame.heads.data();
    for (std::size_t c = 0; c < frame.n_columns; ++c) {
      Column& column = frame.columns[c];
      if (!column.missing.none()) column.missing = *counted++;
      Counts left = support - column.missing;
      for (const Head* last = &frame.heads[column.heads_end - 1]; head != last; ++head) {
        head->hits = *counted++;
        left = left - head->hits;
      }
      (head++)->hits = column.is_exhaustive ? left : *counted;
      counted += column.is_exhaustive ? 0 : 1;
    }
  }

  // Copies the parent's heads that the bounds admit, and lists the items that must be counted.
  std::size_t choose_heads(const Frame& parent, BodyId body, Frame& frame) {
    const std::size_t n_parent_heads = parent.columns[parent.n_columns - 1].heads_end;
    grow_to(frame.heads, n_parent_heads);
    grow_to(frame.columns, parent.n_columns);
    grow_to(wanted_, n_parent_heads + parent.n_columns + 1);
    grow_to(counted_, wanted_.size());

    const Counts parent_support = lattice_[parent.body].support;
    const Counts least_support = branches_[body].least_support;
    const std::uint32_t own_column = vocabulary_[lattice_[body].item].column;
    HeadBounds complete(thresholds_);
    complete.set_column(parent_support, {}, least_support);
    Head* heads = frame.heads.data();
    Item* wanted = wanted_.data();
    std::uint32_t n_heads = 0;
    std::size_t n_columns = 0;
    std::size_t n_wanted = 0;
    for (std::uint32_t c = 0, h = 0; c < parent.n_columns; ++c) {
      Column column = parent.columns[c];
      if (column.index == own_column) {
        h = column.heads_end;
        continue;
      }
      HeadBounds bounds = complete;
      const std::size_t wanted_before = n_wanted;
      if (!column.missing.none()) {
        bounds.set_column(parent_support, column.missing, least_support);
        wanted[n_wanted++] = column.missing_item;
      }
      const std::uint32_t heads_before = n_heads;
      Counts covered = column.missing;
      for (; h < column.heads_end; ++h) {
        const Head head = parent.heads[h];
        const auto keep = static_cast<std::uint32_t>(bounds.admits(head.hits));
        heads[n_heads] = head;
        wanted[n_wanted] = head.item;
        covered.packed += head.hits.packed * keep;
        n_heads += keep;
        n_wanted += keep;
      }
      const bool has_heads = n_heads != heads_before;
      column.heads_end = n_heads;
      column.is_exhaustive = covered == parent_support;
      frame.columns[n_columns] = column;
      n_columns += has_heads ? 1 : 0;
      n_wanted = has_heads ? n_wanted - (column.is_exhaustive ? 1 : 0) : wanted_before;
    }
    frame.body = body;
    frame.n_columns = n_columns;
    return n_wanted;
  }

  void offer_branch(const Frame& frame, std::size_t length) {
    constexpr BodyId kSmallestBranchWorthOffering = 16;
    const BodyId n_bodies = branches_[frame.body].n_bodies;
    if (n_bodies < kSmallestBranchWorthOffering) return;
    offered_.clear();
    for (std::size_t c = 0, h = 0; c < frame.n_columns; ++c) {
      const Column& column = frame.columns[c];
      if (!column.missing.none()) offered_.push_back(column.missing_item);
      for (; h < column.heads_end; ++h) offered_.push_back(frame.heads[h].item);
    }
    counter_->expect_branch(frame.body, length, n_bodies, offered_);
  }

  void store_rules(const Frame& frame) {
    const Counts support = lattice_[frame.body].support;
    const Thresholds thresholds = thresholds_;
    for (std::size_t c = 0, h = 0; c < frame.n_columns; ++c) {
      const Column column = frame.columns[c];
      for (; h < column.heads_end; ++h) {
        const RuleCounts counts{support - column.missing, frame.heads[h].hits};
        if (!thresholds.is_discriminating(counts)) continue;
        store_.add(batch_, frame.heads[h].item, frame.body, counts, column.missing_item != kNoItem);
      }
    }
  }

  template <typename T>
  static void grow_to(std::vector<T>& buffer, std::size_t size) {
    if (buffer.size() < size) buffer.resize(size);
  }

  const Vocabulary& vocabulary_;
  const Lattice& lattice_;
  const UnfilledArray<Branch>& branches_;
  const Thresholds& thresholds_;
  std::unique_ptr<BodyCounter> counter_;
  RuleStore& store_;
  RuleStore::Batch batch_;
  std::vector<Frame> path_;
  std::vector<Item> wanted_;
  std::vector<Item> offered_;
  std::vector<Counts> counted_;
  std::size_t first_ = 0;
  std::size_t last_ = 0;
};

}  // namespace

void scan_heads(const Vocabulary& vocabulary, const Lattice& lattice, const Thresholds& thresholds,
                CountSource& source, RuleStore& store, Runtime& runtime) {
  const double n_bodies = as_double(lattice.size());
  if (lattice.size() > 1) source.prepare(lattice, n_bodies);
  const UnfilledArray<Branch> branches = measure_branches(lattice, runtime);

  const double cost =
      n_bodies * as_double(vocabulary.size()) * (source.nanoseconds_per_count() + 5);
  constexpr double kNanosecondsPerTask = 20e6;
  const double n_tasks = std::max(cost / kNanosecondsPerTask, 16.0 * runtime.threads());
  const auto batch = static_cast<std::size_t>(n_bodies / n_tasks) + 1;
  std::vector<std::unique_ptr<HeadScanner>> scanners(runtime.threads());
  runtime.begin_stage("Counting rules", lattice.size());
  const auto scan = [&](std::size_t task, unsigned worker) {
    if (!scanners[worker]) {
      scanners[worker] = std::make_unique<HeadScanner>(vocabulary, lattice, branches, thresholds,
                                                       source, store, worker);
    }
    scanners[worker]->scan(task, batch);
    runtime.advance(batch);
  };
  runtime.for_each_nearby(divide_up(lattice.size(), batch), cost, scan);
}

}  // namespace druid
