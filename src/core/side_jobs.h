#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

namespace druid {

// Work that one thread offers and another may take. See Runtime::with_help().
class SideJobs {
 public:
  enum class State : std::uint8_t { kOffered, kRunning, kDone, kFailed };
  struct Job {
    const std::function<void()>& work;
    bool is_urgent;
    std::atomic<State> state{State::kOffered};
  };

  void offer(Job& job);
  // False if it is too late.
  bool withdraw(Job& job);
  bool has_urgent() const { return n_urgent_.load(std::memory_order_relaxed) > 0; }
  // Runs a job, if one is offered. What it throws goes to this caller.
  void take(bool only_urgent);

  // Waits up to `patience` for a job to be offered, or for `is_over()`, and returns the second.
  // Call notify() when that changes.
  bool await_offer(const std::function<bool()>& is_over, std::chrono::milliseconds patience);
  // The same, for the end of a job that was taken.
  bool await_end(const Job& job, std::chrono::milliseconds patience);
  void notify();

 private:
  void remove(std::vector<Job*>::iterator offer);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Job*> offers_;
  std::atomic<unsigned> n_urgent_{0};
};

}  // namespace druid
