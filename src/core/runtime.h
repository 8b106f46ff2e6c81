#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/side_jobs.h"

namespace druid {

class MemoryLimit : public std::runtime_error {
 public:
  MemoryLimit() : std::runtime_error("the job needs more memory than it is allowed") {}
};

// What a job takes from its host: threads, a memory allowance, and a poll that shows progress and
// throws if the user has interrupted. Only the thread that made the runtime ever polls.
class Runtime {
 public:
  using Poll = std::function<void(const char* stage, double share_done)>;
  using Task = std::function<void(std::size_t task, unsigned worker)>;

  Runtime(unsigned threads, double max_bytes, Poll poll);

  unsigned threads() const { return threads_; }

  // Names the work that follows, and how many steps it has.
  void begin_stage(const char* stage, std::uint64_t steps);
  void advance(std::uint64_t steps) { steps_done_.fetch_add(steps, std::memory_order_relaxed); }

  // Throws if the job must stop. Any thread may call it; long loops do so every few milliseconds.
  void check();

  // Throws MemoryLimit if this many more bytes would pass the allowance.
  void require(double bytes) const;
  void charge(double bytes);
  void refund(double bytes) { charged_.fetch_sub(static_cast<std::int64_t>(bytes)); }
  double bytes_left() const { return max_bytes_ - static_cast<double>(charged_.load()); }

  // Runs tasks 0 to n_tasks - 1, handed out in order to workers numbered below threads(). Every
  // thread is joined before this returns or rethrows. `nanoseconds` is a rough total cost: a small
  // job starts no thread. This thread calls any `meanwhile` before it takes its share.
  void for_each(std::size_t n_tasks, double nanoseconds, const Task& task,
                const std::function<void()>& meanwhile = {});
  // The same, but each worker keeps to neighbouring tasks, for those that reuse what it did last.
  void for_each_nearby(std::size_t n_tasks, double nanoseconds, const Task& task);
  // The same for long tasks, largest first, which call with_help(). Workers with no task left help
  // the others, and any worker breaks off its own task to help the first `n_leading`.
  void for_each_helping(std::size_t n_tasks, std::size_t n_leading, double nanoseconds,
                        const Task& task);
  // Calls own(). Meanwhile another worker may call side(), which must be safe to leave undone, and
  // should end soon once own() `is_over`. Both have ended when this returns.
  void with_help(const std::function<void()>& own,
                 const std::function<void(const std::atomic<bool>& is_over)>& side);
  // Calls visit(i) for i from `first` to below `end`, where each call is brief.
  template <typename Visit>
  void for_range(std::size_t first, std::size_t end, double nanoseconds_each, Visit visit) {
    sum_range(first, end, nanoseconds_each, [&](std::size_t i) {
      visit(i);
      return 0.0;
    });
  }
  // The same, and adds up what the calls return, in an order that does not depend on the threads.
  template <typename Term>
  double sum_range(std::size_t first, std::size_t end, double nanoseconds_each, Term term) {
    constexpr std::size_t kBatch = 4096;
    std::vector<double> sums((end - first + kBatch - 1) / kBatch);
    for_each(sums.size(), static_cast<double>(end - first) * nanoseconds_each,
             [&](std::size_t task, unsigned /*worker*/) {
               const std::size_t start = first + task * kBatch;
               const std::size_t stop = std::min(start + kBatch, end);
               double sum = 0;
               for (std::size_t i = start; i < stop; ++i) sum += term(i);
               sums[task] = sum;
             });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Workers write this often, so it starts a cache line apart from `stopping_`, which they read.
  alignas(64) std::atomic<std::uint64_t> steps_done_{0};
  std::atomic<std::int64_t> charged_{0};
  double max_bytes_;
  Poll poll_;
  Clock::time_point last_poll_ = Clock::now();
  const char* stage_ = "Working";
  std::uint64_t steps_ = 0;
  std::thread::id host_ = std::this_thread::get_id();
  unsigned threads_;
  std::atomic<bool> stopping_{false};
  std::atomic<unsigned> n_idle_{0};
  SideJobs side_jobs_;
};

// Holds part of the memory allowance for as long as it lives.
class ScopedCharge {
 public:
  ScopedCharge(Runtime& runtime, double bytes) : runtime_(runtime), bytes_(bytes) {
    runtime.charge(bytes);
  }
  ScopedCharge(const ScopedCharge&) = delete;
  ScopedCharge& operator=(const ScopedCharge&) = delete;
  ~ScopedCharge() { runtime_.refund(bytes_); }

 private:
  Runtime& runtime_;
  double bytes_;
};

}  // namespace druid
