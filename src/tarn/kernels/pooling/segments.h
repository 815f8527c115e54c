// Reduces the rows of a tensor that have the same id, into the output row of that number.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/core/kernel.h"
#include "tarn/reduction.h"

namespace tarn {

struct SegmentsParams {
  int32_t rows = 0;
  int32_t segments = 0;
  int32_t lanes = 0;  // Of a row.
  FoldKind kind = {};
  // SEGMENT_SUM's ids never fall, and its last is that of the last segment. Otherwise they come in
  // any order, and rows with negative ones are left out.
  bool is_sorted = false;
};

// The sizes must be set. The ids are int32.
Status prepare_segments(Reduction kind, Type type, Chooser& chooser, SegmentsParams* params,
                        const FoldLoops** micro_kernel);
Status check_segment_ids(const SegmentsParams& params, const uint8_t* ids);

extern const Kernel kSegmentsKernel;  // Reads the rows, then the ids.

}  // namespace tarn
