#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mine/claims.h"
#include "mine/folding.h"

namespace druid {
namespace {

// Few rules are kept, so it is they that look for the others. The threads find the claims of the
// next open rules as if all were kept, and one thread then grants them in order.
class Folder {
 public:
  Folder(const WeightedItems& items, const std::vector<GivenRule>& rules,
         const std::vector<FoldFacts>& facts, double least, Runtime& runtime)
      : items_(items),
        rules_(rules),
        facts_(facts),
        least_(least),
        runtime_(runtime),
        covers_(items, rules, runtime),
        open_(items, rules, facts, runtime),
        finders_(runtime.threads(), {items, rules, facts, covers_, open_, least}),
        n_misses_(rules.size()),
        folds_(rules.size()) {}

  std::vector<Fold> fold() {
    runtime_.begin_stage("Folding rules", rules_.size());
    std::vector<std::size_t> batch;
    std::vector<std::vector<Claim>> claims(n_tasks() * kMostTogether);
    for (std::size_t next = 0, size = 1; next < rules_.size(); batch.clear()) {
      for (; next < rules_.size() && batch.size() < size; ++next) {
        if (open_.is_open(next)) batch.push_back(next);
      }
      share_out(batch.size(), [&](std::size_t first, std::size_t n, unsigned worker) {
        finders_[worker].find(&batch[first], n, &claims[first], runtime_);
      });
      // A batch of rules that are alike wastes its work.
      constexpr double kMostlyGranted = 2.0 / 3;
      size = grant(batch, claims) >= kMostlyGranted ? std::min(2 * size, claims.size())
                                                    : divide_up(size, 2);
      sign_often_missed();
    }
    return std::move(folds_);
  }

 private:
  static constexpr std::size_t kMostTogether = 64;

  std::size_t n_tasks() const { return std::size_t{4} * runtime_.threads(); }

  // Calls visit(first, n, worker) for runs of the rules in a list of this size.
  template <typename Visit>
  void share_out(std::size_t size, Visit visit) {
    if (size == 0) return;
    const std::size_t together = std::min(divide_up(size, n_tasks()), kMostTogether);
    runtime_.for_each(divide_up(size, together), as_double(size * (2000 + 50 * items_.n_words)),
                      [&](std::size_t task, unsigned worker) {
                        visit(task * together, std::min(together, size - task * together), worker);
                      });
  }

  // Returns the part of the batch's rules and claims that still stood.
  double grant(const std::vector<std::size_t>& batch,
               const std::vector<std::vector<Claim>>& claims) {
    std::size_t n_found = 0;
    std::size_t n_granted = 0;
    const auto settle = [&](std::size_t r, Fold fold) {
      if (!open_.is_open(r)) return false;
      folds_[r] = fold;
      open_.close(r, open_.list_of(facts_[r].direction, rules_[r].head));
      ++n_granted;
      return true;
    };
    for (std::size_t b = 0; b < batch.size(); ++b) {
      n_found += 1 + claims[b].size();
      if (!settle(batch[b], {batch[b], false})) continue;
      for (const auto [r, is_narrower] : claims[b]) settle(r, {batch[b], is_narrower});
    }
    runtime_.advance(n_granted);
    return as_double(n_granted) / as_double(std::max<std::size_t>(n_found, 1));
  }

  // A large rule's cover says little of a small rule with the same head. One that has often been
  // counted in vain gets a cover of its own.
  void sign_often_missed() {
    constexpr std::uint32_t kMissesWorthACover = 16;
    std::vector<std::size_t> missed;
    for (ClaimFinder& finder : finders_) {
      for (const std::uint32_t r : std::exchange(finder.missed, {})) {
        if (++n_misses_[r] == kMissesWorthACover && open_.is_open(r)) missed.push_back(r);
      }
    }
    share_out(missed.size(), [&](std::size_t first, std::size_t n, unsigned /*worker*/) {
      std::vector<Covers::Query> queries;
      for (std::size_t i = first; i < first + n; ++i) {
        const Counts hits = facts_[missed[i]].hits;
        queries.push_back({&rules_[missed[i]], hits, least_ * items_.share(hits)});
      }
      for (const Cover& cover : covers_.find(queries)) {
        Word signature = 0;
        for (const auto& passed : cover) signature |= OpenRules::bit_of(passed.item);
        open_.sign(missed[first++], signature);
      }
    });
  }

  const WeightedItems& items_;
  const std::vector<GivenRule>& rules_;
  const std::vector<FoldFacts>& facts_;
  double least_;
  Runtime& runtime_;
  Covers covers_;
  OpenRules open_;
  std::vector<ClaimFinder> finders_;
  std::vector<std::uint32_t> n_misses_;
  std::vector<Fold> folds_;
};

}  // namespace

std::vector<Fold> fold_overlaps(const CompiledRules& compiled, const std::vector<GivenRule>& rules,
                                const std::vector<FoldFacts>& facts, Counts sizes, double overlap,
                                Runtime& runtime) {
  if (rules.empty()) return {};
  constexpr double kRounding = 1e-13;
  const WeightedItems items(compiled, sizes, runtime);
  return Folder(items, rules, facts, overlap * (1 - kRounding), runtime).fold();
}

}  // namespace druid
