// Chooses how workers share each step of a finished plan. It changes nothing else of the plan.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/compiler/schedule/graph.h"

namespace tarn {

// Writes the program's splits, and finds room for the workers' scratch. A step is left whole if
// that would end past `most_bytes` of the arena space. Returns where the highest there ends.
int32_t write_splits(Graph& graph, const Workers& workers, const Backend& backend,
                     int32_t most_bytes);

}  // namespace tarn
