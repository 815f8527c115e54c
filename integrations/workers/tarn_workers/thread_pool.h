// Workers for a host: see docs/cores.md.
//
//   tarn::ThreadPool pool(2);
//   options.workers = &pool.workers();
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "tarn/workers.h"

namespace tarn {

// It serves one inference at a time, and must outlive the models that were loaded with it.
class ThreadPool {
 public:
  // The calling thread is one of `count`.
  explicit ThreadPool(int32_t count) : workers_(count, run, this) {
    try {
      for (int32_t i = 1; i < count && i < kMaxWorkers; ++i) {
        threads_.emplace_back([this] { serve(); });
      }
    } catch (...) {
      stop();
      throw;
    }
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { stop(); }

  const Workers& workers() const { return workers_; }

 private:
  using Clock = std::chrono::steady_clock;

  // Waking a thread takes longer than most layers, so one stays awake between them.
  static constexpr std::chrono::microseconds kWakefulTime{500};
  // Then a waiting thread lets others have its processor, in case there are too few.
  static constexpr int kSpinsBeforeYielding = 2000;

  static void run(void* self, Workers::Task task, void* argument, int32_t count) {
    ThreadPool& pool = *static_cast<ThreadPool*>(self);
    pool.task_ = task;
    pool.argument_ = argument;
    pool.unfinished_ = count - 1;
    pool.unclaimed_ = count - 1;
    if (pool.sleepers_ != 0) pool.wake_all();
    task(argument, 0);
    // A thread that is slow to wake holds nothing up.
    while (pool.run_one()) {
    }
    for (int spins = 0; pool.unfinished_ != 0;) pause(&spins);
  }

  static void pause(int* spins) {
    if (*spins < kSpinsBeforeYielding) {
      ++*spins;
    } else {
      std::this_thread::yield();
    }
  }

  bool run_one() {
    int32_t index = unclaimed_;
    while (index != 0 && !unclaimed_.compare_exchange_weak(index, index - 1)) {
    }
    if (index == 0) return false;
    task_(argument_, index);
    --unfinished_;
    return true;
  }

  bool is_wanted() const { return unclaimed_ != 0 || is_stopping_; }

  void serve() {
    while (!is_stopping_) {
      run_one();
      const Clock::time_point bedtime = Clock::now() + kWakefulTime;
      for (int spins = 0; !is_wanted(); pause(&spins)) {
        if (spins < kSpinsBeforeYielding || Clock::now() < bedtime) continue;
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wanted_.wait(lock, [this] { return is_wanted(); });
        --sleepers_;
        break;
      }
    }
  }

  void wake_all() {
    const std::lock_guard lock(mutex_);
    wanted_.notify_all();
  }

  void stop() {
    is_stopping_ = true;
    wake_all();
    for (std::thread& thread : threads_) thread.join();
  }

  Workers workers_;
  Workers::Task task_ = nullptr;
  void* argument_ = nullptr;
  std::atomic<int32_t> unclaimed_ = 0;  // The tasks from 1 to this have yet to start.
  std::atomic<int32_t> unfinished_ = 0;
  std::atomic<int32_t> sleepers_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::vector<std::thread> threads_;
};

}  // namespace tarn
