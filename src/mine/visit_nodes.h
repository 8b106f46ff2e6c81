#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/runtime.h"
#include "mine/rule_graph.h"

namespace druid {

// Calls visit(node, worker, found) for each of `nodes`. `out`, which may be `nodes`, becomes all
// that the calls found, in order.
template <typename Visit>
void visit_nodes(const std::vector<Node>& nodes, std::vector<Node>& out, bool use_threads,
                 Runtime& runtime, Visit visit) {
  constexpr std::size_t kBatch = 256;
  std::vector<std::vector<Node>> found(divide_up(nodes.size(), kBatch));
  const auto run = [&](std::size_t task, unsigned worker) {
    std::vector<Node> own;
    const std::size_t end = std::min((task + 1) * kBatch, nodes.size());
    for (std::size_t i = task * kBatch; i < end; ++i) visit(nodes[i], worker, own);
    found[task] = std::move(own);
  };
  if (use_threads) {
    runtime.for_each(found.size(), as_double(nodes.size()) * 200, run);
  } else {
    for (std::size_t task = 0; task < found.size(); ++task) {
      runtime.check();
      run(task, 0);
    }
  }
  out.clear();
  for (const std::vector<Node>& some : found) out.insert(out.end(), some.begin(), some.end());
}

}  // namespace druid
