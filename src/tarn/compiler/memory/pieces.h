// Has the pieces of a concatenation computed where they belong in its output. The step that joins
// them then finds nothing to copy.
#pragma once

#include "tarn/compiler/schedule/graph.h"

namespace tarn {

// Ties their buffers to the output's. A piece that doesn't start at a multiple of the alignment has
// the remainder left as its value's offset.
void tie_pieces(Graph& graph);

}  // namespace tarn
