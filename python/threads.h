// A pool of threads that survives a fork, as multiprocessing makes one.
#pragma once

#include <unistd.h>

#include <memory>
#include <system_error>

#include "tarn_workers/thread_pool.h"

namespace tarn::python {

// The threads start when they are first needed, and again in a child, which has none of them.
class Threads {
 public:
  explicit Threads(int32_t count) : workers(count, run, this) {}
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { forget_parents_pool(); }

  // Call it before anything that may use the workers. In a child, it abandons the parent's pool,
  // since destroying that would wait for threads that don't exist.
  void forget_parents_pool() {
    if (pool_ != nullptr && owner_ != getpid())
      static_cast<void>(pool_.release());  // NOLINT(bugprone-unused-return-value)
  }

  const Workers workers;

 private:
  static void run(void* self, Workers::Task task, void* argument, int32_t count) {
    const Workers& pool = static_cast<Threads*>(self)->own_pool().workers();
    pool.run(pool.context, task, argument, count);
  }

  ThreadPool& own_pool() {
    if (pool_ != nullptr) return *pool_;
    owner_ = getpid();
    try {
      pool_ = std::make_unique<ThreadPool>(workers.count);
    } catch (const std::system_error&) {
      // No exception may pass through an inference. A pool with no threads runs every task itself.
      pool_ = std::make_unique<ThreadPool>(1);
    }
    return *pool_;
  }

  std::unique_ptr<ThreadPool> pool_;
  pid_t owner_ = 0;
};

}  // namespace tarn::python
