// From the oracle's graphs to model files.
#pragma once

#include "models/model_file.h"
#include "reference/graph.h"
#include "support/bridge.h"

namespace tarn::test {

int8_t file_type_of(ref::Type type);

// Tensors keep their indices, and each operator has a code of its own. Without variables and
// bodies, operators keep their indices too.
ModelFile file_of(const ref::Graph& graph);

// Marks the stored shapes of all operators' outputs as placeholders, and makes them wrong.
void leave_shapes_open(ModelFile& file);

}  // namespace tarn::test
