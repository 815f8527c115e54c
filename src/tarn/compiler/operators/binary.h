// The operators that pair up the elements of two or more inputs.
#pragma once

#include "tarn/compiler/operators/operator.h"

namespace tarn::ops {

// ADD, SUB, MUL, DIV, SQUARED_DIFFERENCE, FLOOR_DIV and FLOOR_MOD.
Status arithmetic(Operation& op, BinaryOp kind);
Status extreme(Operation& op, BinaryOp kind);
Status power(Operation& op);
Status prelu(Operation& op);
Status add_n(Operation& op);
// `outcomes` are those that make it true: kLess | kEqual, and so on.
Status compare(Operation& op, int32_t outcomes);
// AND needs two of its inputs to be true, and OR one.
Status logical(Operation& op, int32_t needed);
// SELECT_V2 broadcasts, and SELECT doesn't.
Status select(Operation& op, bool broadcasts);

}  // namespace tarn::ops
