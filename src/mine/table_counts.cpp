#include "mine/table_counts.h"

#include <algorithm>

#include "mine/lattice.h"

namespace druid {
namespace {

// Keeps the rows of each body on the path from the empty body to the last one asked about.
class PathCounter : public BodyCounter {
 public:
  PathCounter(const Lattice& lattice, const ItemRows& packed, Runtime& runtime)
      : lattice_(lattice), runtime_(runtime), path_(lattice.max_length() + 1) {
    path_[0].body = kEmptyBody;
    path_[0].items = &packed;
    path_[0].rows = &packed.all();
  }

  void count(BodyId body, std::size_t length, const Item* items, std::size_t n_items,
             Counts* out) override {
    const Step& step = reach(body, length);
    step.items->count(*step.rows, items, n_items, out);
    note_work(step, n_items);
  }

  // Closing up the body's rows shortens every count in its branch.
  void expect_branch(BodyId body, std::size_t length, std::size_t n_bodies,
                     const std::vector<Item>& heads) override {
    const double cost = kernels().compress_cost;
    // Bounds and subtraction spare about half of the counts.
    const double passes = as_double(n_bodies) / 2;
    if (passes < cost || heads.empty()) return;
    Step& step = reach(body, length);
    if (step.items == &step.own_items) return;
    const double words = as_double(step.items->n_words());
    const double words_after = as_double(RowSet::words_for(step.rows->count()));
    if (passes * (words - words_after - kVectorWords) < cost * words) return;

    needed_ = heads;
    const Lattice::Body& own = lattice_[body];
    for (BodyId c = 0; c < own.n_children; ++c)
      needed_.push_back(lattice_[own.first_child + c].item);
    std::sort(needed_.begin(), needed_.end());
    needed_.erase(std::unique(needed_.begin(), needed_.end()), needed_.end());
    step.own_items.assign_subset(*step.items, *step.rows, needed_);
    step.items = &step.own_items;
    step.rows = &step.own_items.all();
    depth_ = length;
    runtime_.check();
  }

 private:
  struct Step {
    BodyId body = kNoBody;
    const ItemRows* items = nullptr;
    const RowSet* rows = nullptr;
    ItemRows own_items;
    RowSet own_rows;
  };

  Step& reach(BodyId body, std::size_t length) {
    Step& step = path_[length];
    if (length <= depth_ && step.body == body) return step;
    const Lattice::Body& own = lattice_[body];
    const Step& parent = reach(own.parent, length - 1);
    step.body = body;
    step.items = parent.items;
    step.rows = parent.rows;
    if (own.support != lattice_[own.parent].support) {
      parent.items->intersect(*parent.rows, own.item, step.own_rows);
      step.rows = &step.own_rows;
    }
    depth_ = length;
    return step;
  }

  void note_work(const Step& step, std::size_t n_items) {
    constexpr std::size_t kWordsBetweenChecks = 1U << 22U;
    words_read_ += step.items->n_words() * (n_items + 1);
    if (words_read_ < kWordsBetweenChecks) return;
    words_read_ = 0;
    runtime_.check();
  }

  const Lattice& lattice_;
  Runtime& runtime_;
  std::vector<Step> path_;
  std::size_t depth_ = 0;  // Steps past this one are stale.
  std::size_t words_read_ = 0;
  std::vector<Item> needed_;
};

}  // namespace

TableCounts::TableCounts(const std::vector<Part>& parts, const Vocabulary& vocabulary,
                         Runtime& runtime)
    : vocabulary_(vocabulary), runtime_(runtime), codes_(parts, vocabulary) {
  for (const Part& part : parts) n_rows_ += as_double(part.table.n_rows);
  double patterns = 2;
  for (const ItemCodes::Column& column : codes_.columns()) {
    Counts covered;
    for (const Item item : column.items) covered += vocabulary[item].rows;
    patterns *= as_double(column.items.size() + (covered == vocabulary.totals() ? 0 : 1));
  }
  most_distinct_rows_ = std::min(n_rows_, patterns);
}

void TableCounts::pack(const std::vector<RowRun>& runs) {
  runtime_.refund(packed_bytes_);
  packed_bytes_ = pack_rows(runs, codes_, vocabulary_, runtime_, packed_);
}

double TableCounts::distinct_rows() {
  if (!is_merged_) {
    const DistinctRows distinct = merge_rows(codes_, runtime_);
    most_distinct_rows_ = as_double(distinct.count);
    pack(distinct.runs);
    is_merged_ = true;
  }
  return most_distinct_rows_;
}

bool TableCounts::is_merging_worthwhile(double n_bodies) const {
  constexpr double kRowsPerPatternThatPay = 32;
  if (most_distinct_rows_ * kRowsPerPatternThatPay < n_rows_) return true;
  // Nanoseconds for one row. Bounds and closing up leave about a quarter of the counting.
  const double counting =
      n_bodies * as_double(vocabulary_.size()) / 4 * kernels().nanoseconds_per_word / kWordBits;
  const double merging = 2 * as_double(codes_.columns().size()) + 20;
  return counting > merging;
}

void TableCounts::prepare(const Lattice& /*lattice*/, double n_bodies) {
  if (is_merging_worthwhile(n_bodies)) distinct_rows();
  if (packed_.n_words() == 0) pack(runs_of(codes_.parts()));
}

std::unique_ptr<BodyCounter> TableCounts::counter(const Lattice& lattice) const {
  return std::make_unique<PathCounter>(lattice, packed_, runtime_);
}

double TableCounts::nanoseconds_per_count() const {
  return 2 + as_double(packed_.n_words()) * kernels().nanoseconds_per_word;
}

}  // namespace druid
