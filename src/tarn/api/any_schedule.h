// For hosts and test firmware, which are handed compiled programs that they don't know beforehand.
#pragma once

#include "tarn/api/compiled_model.h"
#include "tarn/runtime/rows.h"
#include "tarn/runtime/split_rows.h"
#include "tarn/runtime/split_tiles.h"
#include "tarn/runtime/tile_pipeline.h"

namespace tarn {

// It links every schedule.
inline CompiledModel with_any_schedule(const uint8_t* program, const uint8_t* constants,
                                       Dispatch dispatch, const MemoryNeeds& needs) {
  if (needs.worker_count == 1) return {program, constants, dispatch, {run_rows, run_tiles}, needs};
  return {program, constants, dispatch, {run_split_rows, run_split_tiles}, needs, lend_workers};
}

}  // namespace tarn
