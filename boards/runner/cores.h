// The runner's workers. They take turns, so that the board's one counter can tell them apart, and
// all but the slowest of each fork are then left out of the count.
#pragma once

#include "tarn/workers.h"

namespace tarn::board {

// Starts any other cores that the emulator has.
Workers start_workers(int32_t count);

// A board with more cores defines these two.
void start_cores(int32_t count);
// Returns once the task has. Its result is what waking a core would have added, if there is none.
uint32_t run_on_core(int32_t core, Workers::Task task, void* argument);

}  // namespace tarn::board
