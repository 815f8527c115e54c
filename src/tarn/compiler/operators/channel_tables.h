// Replaces the arithmetic of an operator with two inputs by tables, ahead of time.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/elementwise/binary.h"

namespace tarn::ops {

// `binary` is what the step would otherwise be. False, with nothing emitted, if tables aren't
// possible or worth their flash.
bool try_channel_tables(Operation& op, BinaryOp kind, const Tensor& first, const Tensor& second,
                        BroadcastParams binary);

}  // namespace tarn::ops
