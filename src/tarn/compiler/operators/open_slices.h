// How converters write `rows[i] = row` in the loop of a recurrent layer:
//
//   CONCATENATION(SLICE(rows, 0, size i), row, SLICE(rows, i + 1, size -1))
//
// The slices are open: their sizes arrive at run time, so no buffer could be planned for them. The
// result's size is fixed, though. So they compute nothing, and the three become one update.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn {

// What to prepare the current operator with, if it is one of the three. Otherwise null.
const Operator* find_open_slice_operator(GraphBuilder& graph, const StoredOperator& stored);

}  // namespace tarn
