#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime.h"
#include "mine/preference.h"
#include "mine/rule_graph.h"

namespace druid {

enum class Way : std::uint8_t { kToRoot, kFromRoot };

// Says which nodes have a path to a root, or from it, while nodes are being removed. A path is
// sought only when it is asked for, ends at the first node that is known to have one, and is kept
// until one of its nodes goes. A node that has no path will never have one.
//
// Either side may be vast, so the search from the node takes turns with a search from the root.
// That one brings the ends of paths nearer, and if it runs out, no other node has a path.
class alignas(64) RootPaths {
 public:
  RootPaths(const RuleGraph& graph, const LiveNodes& live, const Preference& preference,
            Runtime& runtime, Node root, Way way);

  // Call it after any removal, while the root is live. About `n_seeds` nodes should have a path.
  void update(std::size_t n_seeds);
  // These search from the root until that many do. That starts again after each update, so the
  // first waits until half are gone. The second is for a helper, whose time costs less.
  void seed() { seed_if_below(n_seeds_ / 2, false); }
  void seed_ahead(const std::atomic<bool>& is_over) { seed_if_below(n_seeds_ / 4 * 3, is_over); }
  bool has_path(Node node);

 private:
  // A node, and the next on its way to the root.
  struct Link {
    Node node;
    Node next;
  };
  // A node on a search's path.
  struct Frame {
    Node node;
    std::uint32_t lowest;    // The lowest rank of an open node that it is known to lead to.
    std::size_t first_step;  // Where its untried neighbours start in `steps_`.
    Node listed_end;         // Its supernodes are listed up to here.
  };

  bool is_step(Node node, Node next);
  template <typename Visit>
  bool find_step(Node node, bool is_onward, const RowSet& among, Visit visit);
  void join(Link link);
  template <typename IsEnough>
  void spread(IsEnough is_enough);
  void seed_if_below(std::size_t fewest, const std::atomic<bool>& is_over);
  void seek(Node start);
  bool list_more_above(Frame& frame);
  void join_path(Node start);
  bool enter(Node node);
  void leave();

  const RuleGraph& graph_;
  const LiveNodes& live_;
  const Preference& preference_;
  Runtime& runtime_;
  Way way_;
  RuleGraph::Scratch scratch_;

  std::vector<Link> links_;  // The root's first, and each after that of its next node.
  RowSet joined_;            // The nodes in `links_`.
  RowSet unknown_;           // The other live nodes, less those known to have no path.

  std::size_t n_seeds_ = 0;
  std::size_t n_spread_ = 0;  // So many of `links_` have no unknown node a step back.
  std::size_t work_ = 0;      // Counted in tests of arcs.
  std::size_t turn_ = 0;      // The work that a search may do in its turn, which grows.
  std::size_t turn_end_ = 0;

  std::vector<Frame> path_;
  std::vector<Node> steps_;
  std::vector<Node> open_;            // The nodes that the search has entered and not ruled out.
  RowSet reached_;                    // Empty, unless join_path() is at work.
  std::vector<std::uint32_t> ranks_;  // A node's place in `open_`, from 1; 0 if it is not there.
  std::size_t n_visits_ = 0;
};

}  // namespace druid
