#pragma once

#include <memory>
#include <vector>

#include "mine/count_source.h"
#include "mine/packing.h"

namespace druid {

// Counts from tables in memory. Rows are packed only when a pass needs them, and equal rows are
// merged only when that costs less than the counting that it saves.
class TableCounts : public CountSource {
 public:
  TableCounts(const std::vector<Part>& parts, const Vocabulary& vocabulary, Runtime& runtime);

  double distinct_rows() override;
  double most_distinct_rows() const override { return most_distinct_rows_; }
  void prepare(const Lattice& lattice, double n_bodies) override;
  std::unique_ptr<BodyCounter> counter(const Lattice& lattice) const override;
  double nanoseconds_per_count() const override;

 private:
  bool is_merging_worthwhile(double n_bodies) const;
  void pack(const std::vector<RowRun>& runs);

  const Vocabulary& vocabulary_;
  Runtime& runtime_;
  ItemCodes codes_;
  ItemRows packed_;
  double packed_bytes_ = 0;
  double n_rows_ = 0;
  double most_distinct_rows_ = 0;
  bool is_merged_ = false;
};

}  // namespace druid
