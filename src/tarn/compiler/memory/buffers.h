// Turns the chosen groups into buffers: which values share one, how many rows each line buffer
// holds, and how far an output may lie over the input that it replaces.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

// Fills in graph.buffers, unplaced.
void list_buffers(Graph& graph);

// Once they are placed, tells the values and the steps.
void assign_addresses(Graph& graph);

// Sets each node's score to the space's high-water mark at that time. The groups are chosen by
// then, so the scores are free.
void find_tops(Graph& graph, Space space);

// A group's steps take turns, so they share one scratch. Any accumulators come right after it.
int32_t shared_scratch_bytes(const Graph& graph, Range group);

}  // namespace tarn
