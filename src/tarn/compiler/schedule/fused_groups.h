// Chooses which stretches of steps are fused, to go row by row through line buffers.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

// Works out the estimates that the next two functions rest on.
void estimate_groups(Graph& graph);

// An output that overwrites its input starts a little below it, so a chain of them creeps down the
// arena. Estimates count that lead `overlap_margin` times, to allow for a chain about that long.

// About the lowest peak that groups can reach.
int32_t lowest_peak(Graph& graph, int32_t overlap_margin);

// Sets the groups, streaming as few rows as keeps the estimated peak within `limit`, which is at
// least lowest_peak. Wherever it can, it also keeps below `aim`. False if the graph had just those
// groups already, and is untouched.
bool choose_groups(Graph& graph, int32_t overlap_margin, int32_t limit, int32_t aim);

// Fuses each convolution with the light steps after it: elementwise operators, then a pool or a
// step that accumulates. They take each row as it is written, so the tensors between never exist
// whole. False if there are none.
// With `into_weights`, a fully connected layer may end such a group. That saves RAM and costs time.
bool choose_convolution_groups(Graph& graph, bool into_weights);

// Every step computes a whole layer.
void choose_no_groups(Graph& graph);

}  // namespace tarn
