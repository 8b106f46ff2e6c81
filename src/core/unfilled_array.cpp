#include "core/unfilled_array.h"

#include <cstdint>

#if defined(__linux__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace druid {

// Small pages are slow to touch first and to give back, and a second thread speeds up neither much.
void prefer_large_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  // A block this large has a mapping of its own. Advice on a part would split it, and then it could
  // not grow without a copy.
  constexpr std::size_t kLarge = std::size_t{32} << 20U;
  if (bytes < kLarge) return;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(block) % sysconf(_SC_PAGESIZE);
  madvise(static_cast<char*>(block) - offset, offset + bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace druid
