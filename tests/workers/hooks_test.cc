// The ready hooks keep the contract of Workers::Run.
#include "workers/hooks.h"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "tarn_workers/thread_pool.h"

namespace tarn::test {
namespace {

// Its fields are plain, so that ThreadSanitizer sees a fork or a join that doesn't order them.
struct Round {
  int number = 0;
  int sleeper = -1;  // The task that keeps the others waiting long enough to block.
  int seen[kMaxWorkers] = {};
  std::thread::id threads[kMaxWorkers];
};

void note_round(void* argument, int32_t index) {
  Round& round = *static_cast<Round*>(argument);
  if (index == round.sleeper) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  round.seen[index] += round.number;
  round.threads[index] = std::this_thread::get_id();
}

void expect_the_contract(Workers::Run run, void* context, int32_t count) {
  bool used_another_thread = false;
  for (int number = 1; number <= 2000 && !::testing::Test::HasFailure(); ++number) {
    Round round;
    round.number = number;
    if (number % 50 < 2) round.sleeper = number % 50;
    const int32_t tasks = 2 + number % (count - 1);
    run(context, note_round, &round, tasks);
    for (int32_t i = 0; i < kMaxWorkers; ++i) EXPECT_EQ(round.seen[i], i < tasks ? number : 0);
    used_another_thread = used_another_thread || round.threads[1] != std::this_thread::get_id();
  }
  EXPECT_TRUE(used_another_thread);
}

TEST(WorkerHooks, ThreadPool) {
  for (const int32_t count : {2, 5}) {
    const ThreadPool pool(count);
    expect_the_contract(pool.workers().run, pool.workers().context, count);
  }
}

TEST(WorkerHooks, FreeRtos) {
  const TarnWorkers workers = start_freertos_workers();
  ASSERT_EQ(workers.count, 2);
  expect_the_contract(workers.run, workers.context, 2);
}

TEST(WorkerHooks, Pico) {
  const TarnWorkers workers = start_pico_workers();
  expect_the_contract(workers.run, workers.context, 2);
}

}  // namespace
}  // namespace tarn::test
