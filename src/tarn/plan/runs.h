// Chooses which stretches of steps go row by row.
#pragma once

#include "tarn/plan/graph.h"

namespace tarn {

// Works out what the choices below rest on, and returns about the lowest peak that runs can reach.
int32_t survey_runs(Graph& graph);

// Sets the steps' run lengths, streaming as few rows as keeps the estimated peak within `limit`.
// The limit is at least what survey_runs returned.
void choose_runs(Graph& graph, int32_t limit);

// Sets the run lengths for whole layers.
void choose_no_runs(Graph& graph);

}  // namespace tarn
