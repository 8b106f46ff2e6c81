#include "core/side_jobs.h"

#include <algorithm>

namespace druid {

void SideJobs::offer(Job& job) {
  const std::lock_guard<std::mutex> lock(mutex_);
  offers_.push_back(&job);
  n_urgent_ += job.is_urgent ? 1 : 0;
  changed_.notify_all();
}

void SideJobs::remove(std::vector<Job*>::iterator offer) {
  n_urgent_ -= (*offer)->is_urgent ? 1 : 0;
  offers_.erase(offer);
}

bool SideJobs::withdraw(Job& job) {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (job.state != State::kOffered) return false;
  remove(std::find(offers_.begin(), offers_.end(), &job));
  return true;
}

void SideJobs::take(bool only_urgent) {
  std::unique_lock<std::mutex> lock(mutex_);
  const auto offer = std::find_if(offers_.begin(), offers_.end(),
                                  [&](const Job* job) { return job->is_urgent || !only_urgent; });
  if (offer == offers_.end()) return;
  Job& job = **offer;
  remove(offer);
  job.state = State::kRunning;
  lock.unlock();
  const auto end = [&](State state) {
    job.state = state;
    notify();
  };
  try {
    job.work();
  } catch (...) {
    end(State::kFailed);
    throw;
  }
  end(State::kDone);
}

bool SideJobs::await_offer(const std::function<bool()>& is_over,
                           std::chrono::milliseconds patience) {
  std::unique_lock<std::mutex> lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return !offers_.empty() || is_over(); });
  return is_over();
}

bool SideJobs::await_end(const Job& job, std::chrono::milliseconds patience) {
  std::unique_lock<std::mutex> lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return job.state != State::kRunning; });
}

void SideJobs::notify() {
  const std::lock_guard<std::mutex> lock(mutex_);
  changed_.notify_all();
}

}  // namespace druid
