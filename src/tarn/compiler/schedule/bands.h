// Chooses how many rows each step of a fused group computes at a time. Every call of a kernel has a
// fixed cost, which a band of rows shares, but bands need longer line buffers.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

constexpr int32_t kWholeTime = 1024;

// Call it once the groups are chosen. `worth_bytes` sets the exchange rate: that many more bytes of
// line buffers cost as much as a whole inference's time. Returns the estimated overhead of the
// kernel calls, where that time is kWholeTime.
int32_t choose_bands(Graph& graph, int64_t worth_bytes);

// The calls of kernels in one inference, with the bands as they are. Dearer ones count for several.
int64_t count_calls(const Graph& graph);

}  // namespace tarn
