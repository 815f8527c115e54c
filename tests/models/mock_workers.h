// Workers whose tasks run in a random order, or each on a thread of its own.
#pragma once

#include "support/random.h"
#include "tarn/workers.h"

namespace tarn::test {

class MockWorkers {
 public:
  // Every step that can be split is, however small.
  MockWorkers(int32_t count, bool has_threads, Random& random);
  MockWorkers(const MockWorkers&) = delete;
  MockWorkers& operator=(const MockWorkers&) = delete;

  const Workers& workers() const { return workers_; }
  int forks() const { return forks_; }
  // From a fork to its join.
  bool is_busy() const { return is_busy_; }

 private:
  static void run(void* self, Workers::Task task, void* argument, int32_t count);

  Workers workers_;
  bool has_threads_;
  Random& random_;
  int forks_ = 0;
  bool is_busy_ = false;
};

}  // namespace tarn::test
