// Threads that help the calling thread with a job, and then wait a moment for the next one.
//
// A batch's job may take under a millisecond. To start a thread, or to wake one from sleep, would
// take a tenth of that.
#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

namespace panter {

class ThreadTeam {
 public:
  using Job = std::function<void(std::size_t)>;

  /// The size includes the calling thread.
  explicit ThreadTeam(std::size_t size) : shared_(std::make_shared<Shared>(size)) {}

  std::size_t Size() const { return shared_->is_alive.size(); }

  /// Calls `job(0)` on this thread, and `job(number)` on each helper that is ready in time. So each
  /// call must go on until all of the work has been taken. Returns when all calls have ended.
  void Run(const Job& job) {
    // A forked process has none of its parent's threads.
    if (shared_->process != getpid()) shared_ = std::make_shared<Shared>(Size());
    shared_->job = &job;
    ++shared_->jobs_given;
    for (std::size_t number = 1; number < Size(); ++number) {
      if (shared_->is_alive[number].exchange(true)) continue;
      try {
        std::thread(Help, shared_, number).detach();
      } catch (const std::system_error&) {
        // The system has no more threads to give, so those that did start do all the work.
        shared_->is_alive[number] = false;
      }
    }
    job(0);
    shared_->job = nullptr;
    while (shared_->busy_helpers > 0) std::this_thread::yield();
  }

 private:
  using Clock = std::chrono::steady_clock;
  /// A helper ends when it has had no job for this long.
  static constexpr std::chrono::microseconds kPatience{500};

  struct Shared {
    explicit Shared(std::size_t size) : is_alive(size) {}

    std::vector<std::atomic<bool>> is_alive;
    std::atomic<const Job*> job = nullptr;
    std::atomic<long> jobs_given = 0, busy_helpers = 0;
    pid_t process = getpid();
  };

  static void Help(std::shared_ptr<Shared> shared, std::size_t number) {
    long jobs_seen = 0;
    for (auto deadline = Clock::now() + kPatience; Clock::now() < deadline;) {
      if (jobs_seen == shared->jobs_given) {
        std::this_thread::yield();
        continue;
      }
      jobs_seen = shared->jobs_given;
      ++shared->busy_helpers;
      if (const Job* job = shared->job) (*job)(number);
      --shared->busy_helpers;
      deadline = Clock::now() + kPatience;
    }
    shared->is_alive[number] = false;
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace panter
