#include "core/runtime.h"

#include <algorithm>
#include <exception>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

namespace druid {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
constexpr double kNanosecondsWorthAThread = 150e3;

// Unwinds a worker once another has failed.
struct Stopped : std::exception {};

// What a thread is doing for for_each_helping().
enum class Role : std::uint8_t { kNone, kLeading, kFollowing };

Role& role() {
  thread_local Role own = Role::kNone;
  return own;
}

class ScopedRole {
 public:
  explicit ScopedRole(Role own) : before_(std::exchange(role(), own)) {}
  ScopedRole(const ScopedRole&) = delete;
  ScopedRole& operator=(const ScopedRole&) = delete;
  ~ScopedRole() { role() = before_; }

 private:
  Role before_;
};

}  // namespace

Runtime::Runtime(unsigned threads, double max_bytes, Poll poll)
    : max_bytes_(max_bytes), poll_(std::move(poll)), threads_(std::max(threads, 1U)) {}

void Runtime::begin_stage(const char* stage, std::uint64_t steps) {
  stage_ = stage;
  steps_ = steps;
  steps_done_ = 0;
}

void Runtime::check() {
  if (stopping_.load(std::memory_order_relaxed)) throw Stopped();
  if (side_jobs_.has_urgent() && role() == Role::kFollowing) {
    const ScopedRole helping(Role::kNone);
    side_jobs_.take(true);
  }
  if (std::this_thread::get_id() != host_ || Clock::now() - last_poll_ < kPollInterval) return;
  const auto done = static_cast<double>(steps_done_.load(std::memory_order_relaxed));
  poll_(stage_, steps_ == 0 ? 0 : std::min(1.0, done / static_cast<double>(steps_)));
  last_poll_ = Clock::now();
}

void Runtime::require(double bytes) const {
  if (bytes > bytes_left()) throw MemoryLimit();
}

void Runtime::charge(double bytes) {
  require(bytes);
  charged_.fetch_add(static_cast<std::int64_t>(bytes));
}

void Runtime::for_each(std::size_t n_tasks, double nanoseconds, const Task& task,
                       const std::function<void()>& meanwhile) {
  std::atomic<std::size_t> next{0};
  std::mutex failure_mutex;
  std::exception_ptr failure;
  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (const Stopped&) {
      stopping_ = true;
    } catch (...) {
      const std::lock_guard<std::mutex> lock(failure_mutex);
      if (!failure) failure = std::current_exception();
      stopping_ = true;
    }
  };
  const auto work = [&](unsigned worker) {
    guarded([&] {
      for (std::size_t t = next++; t < n_tasks; t = next++) {
        check();
        task(t, worker);
      }
    });
  };

  const double useful =
      std::min(static_cast<double>(n_tasks), 1 + nanoseconds / kNanosecondsWorthAThread);
  std::vector<std::future<void>> helpers;
  guarded([&] {
    for (unsigned worker = 1; worker < threads_ && worker + 1 <= useful; ++worker) {
      helpers.push_back(std::async(std::launch::async, work, worker));
    }
    if (meanwhile) meanwhile();
  });
  work(0);
  for (const std::future<void>& helper : helpers) {
    while (helper.wait_for(kPollInterval) != std::future_status::ready) guarded([&] { check(); });
  }
  helpers.clear();
  stopping_ = false;
  if (failure) std::rethrow_exception(failure);
}

// Workers start in pairs at the two ends of a stretch, and go on past the tasks that are taken.
void Runtime::for_each_nearby(std::size_t n_tasks, double nanoseconds, const Task& task) {
  std::vector<std::atomic<bool>> is_taken(n_tasks);
  std::vector<std::size_t> n_passed(threads_);
  const std::size_t n_stretches = (threads_ + 1) / 2;
  for_each(n_tasks, nanoseconds, [&](std::size_t /*turn*/, unsigned worker) {
    const std::size_t start = (worker + 1) / 2 * n_tasks / n_stretches;
    std::size_t own = 0;
    do {
      const std::size_t step = n_passed[worker]++;
      own = (worker % 2 == 0 ? start + step : start + n_tasks - 1 - step) % n_tasks;
    } while (is_taken[own].exchange(true));
    task(own, worker);
  });
}

void Runtime::for_each_helping(std::size_t n_tasks, std::size_t n_leading, double nanoseconds,
                               const Task& task) {
  std::atomic<std::size_t> n_ended{0};
  const std::size_t n_spare = std::min<std::size_t>(threads_ - 1, n_tasks);
  for_each(n_tasks + n_spare, nanoseconds, [&](std::size_t t, unsigned worker) {
    if (t < n_tasks) {
      const ScopedRole own(t < n_leading ? Role::kLeading : Role::kFollowing);
      task(t, worker);
      if (++n_ended == n_tasks) side_jobs_.notify();
      return;
    }
    ++n_idle_;
    while (!side_jobs_.await_offer([&] { return n_ended == n_tasks; }, kPollInterval)) {
      check();
      side_jobs_.take(false);
    }
  });
  n_idle_ = 0;
}

void Runtime::with_help(const std::function<void()>& own,
                        const std::function<void(const std::atomic<bool>&)>& side) {
  const bool is_leading = role() == Role::kLeading;
  if (!is_leading && n_idle_ == 0) return own();
  std::atomic<bool> is_over{false};
  const std::function<void()> work = [&] { side(is_over); };
  SideJobs::Job job{work, is_leading};
  side_jobs_.offer(job);
  try {
    own();
    is_over = true;
    if (side_jobs_.withdraw(job)) return;
    while (!side_jobs_.await_end(job, kPollInterval)) check();
  } catch (...) {
    // The helper is using the caller's data.
    if (!side_jobs_.withdraw(job)) stopping_ = true;
    while (!side_jobs_.await_end(job, kPollInterval)) continue;
    throw;
  }
  if (job.state == SideJobs::State::kFailed) throw Stopped();
}

}  // namespace druid
