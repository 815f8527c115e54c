#include "models/mock_workers.h"

#include <gtest/gtest.h>

#include <numeric>
#include <thread>
#include <vector>

namespace tarn::test {

MockWorkers::MockWorkers(int32_t count, bool has_threads, Random& random)
    : workers_(count, run, this), has_threads_(has_threads), random_(random) {
  workers_.fork_cycles = 0;
}

void MockWorkers::run(void* self, Workers::Task task, void* argument, int32_t count) {
  MockWorkers& mock = *static_cast<MockWorkers*>(self);
  EXPECT_TRUE(count >= 2 && count <= mock.workers_.count) << count << " tasks";
  ++mock.forks_;
  mock.is_busy_ = true;
  std::vector<int32_t> waiting(count);
  std::iota(waiting.begin(), waiting.end(), 0);
  // New threads have no order among them, so ThreadSanitizer sees a race however they are timed.
  std::vector<std::thread> threads;
  while (!waiting.empty()) {
    const auto next =
        waiting.begin() + mock.random_.between(0, static_cast<int>(waiting.size()) - 1);
    if (mock.has_threads_) {
      threads.emplace_back(task, argument, *next);
    } else {
      task(argument, *next);
    }
    waiting.erase(next);
  }
  for (std::thread& thread : threads) thread.join();
  mock.is_busy_ = false;
}

}  // namespace tarn::test
