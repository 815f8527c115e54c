// Lends an interpreter more cores. Tarn creates no thread and takes no lock: see docs/cores.md.
//
//   const tarn::Workers workers(2, run_on_both_cores, &context);
//   options.workers = &workers;
#pragma once

#include <stdint.h>

#include "tarn/base/config.h"

namespace tarn {

constexpr int32_t kMaxWorkers = 16;

struct WorkerPlanner;
extern const WorkerPlanner kWorkerPlanner;

struct Workers {
  using Task = void (*)(void* argument, int32_t index);
  // Calls task(argument, index) once for each index below `count`, side by side or in any order,
  // and returns when all have. Each must see what was written before, and the caller what they
  // wrote.
  using Run = void (*)(void* context, Task task, void* argument, int32_t count);

  // It suits a worker that is awake and waiting.
  static constexpr uint32_t kUsualForkCycles = 200;

  constexpr Workers(int32_t how_many, Run hook, void* its_context = nullptr,
                    const WorkerPlanner* linked = TARN_RUNTIME_ONLY ? nullptr : &kWorkerPlanner)
      : count(how_many), run(hook), context(its_context), planner(linked) {}

  int32_t count;  // With the calling core: from 1 to kMaxWorkers.
  Run run;        // Null: the tasks take turns on the calling core.
  void* context;
  // What `run` adds to its slowest task. Work is split only where that saves more, or with 0,
  // wherever it can be.
  uint32_t fork_cycles = kUsualForkCycles;
  // Tarn's own. Nothing else refers to it, so a program with no Workers links no code for them.
  const WorkerPlanner* planner;
};

}  // namespace tarn
