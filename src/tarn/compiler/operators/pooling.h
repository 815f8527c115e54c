// The pools and the reductions.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/pooling.h"
#include "tarn/reduction.h"

namespace tarn::ops {

// pool.cc
Status pool(Operation& op, Pool kind);
Status max_pool_with_indices(Operation& op);
Status unpool(Operation& op);

// general_pool.cc
Status pool_3d(Operation& op, Pool kind);
Status reduce_window(Operation& op);

// reduce.cc
Status reduce(Operation& op, Reduction kind);
Status arg_extreme(Operation& op, Extreme kind);

// top_k.cc
Status top_k(Operation& op);

// segments.cc
Status segment_sum(Operation& op);
Status reduce_unsorted_segments(Operation& op, Reduction kind);

}  // namespace tarn::ops
