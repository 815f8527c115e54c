// Random changes to a model that keep its file well formed, so that they get past the reader.
#pragma once

#include "models/model_file.h"

namespace tarn::test {

// One that is small, or at the edge of a type or of a limit.
int32_t awkward_number(Random& random);

// Makes a few changes. It usually then mends the buffers, scales and stored shapes that contradict
// them, so that many results load and reach the kernels.
void mutate(ModelFile& file, Random& random);

// Appends `back`, which takes one of the tensors of `front` for its first input. It does nothing if
// `back` has several subgraphs.
void graft(ModelFile& front, ModelFile back, Random& random);

}  // namespace tarn::test
