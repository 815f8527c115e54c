// From the oracle's graphs to model files.
#pragma once

#include "models/model_file.h"
#include "reference/graph.h"
#include "support/bridge.h"

namespace tarn::test {

int8_t file_type_of(ref::Type type);

// Tensors and operators keep their indices, and each operator has a code of its own.
ModelFile file_of(const ref::Graph& graph);

// Marks the stored shapes of all operators' outputs as placeholders, and makes them wrong.
void leave_shapes_open(ModelFile& file);

}  // namespace tarn::test
