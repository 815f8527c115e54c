// Operators that move elements or work out shapes, and the steps that they are made of.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/core/axis.h"
#include "tarn/kernels/movement/strided_copy.h"

namespace tarn::ops {

// Adds an axis, or fails if that passes the limit on rank.
Status append_axis(Operation& op, Shape* shape, int64_t size);

inline bool is_index_list(const Tensor& tensor, int32_t count) {
  return (tensor.type == Type::kInt32 || tensor.type == Type::kInt64) &&
         tensor.shape.count() == count;
}

// A copy of `input` that has the shape `result`, or an alias if nothing moves. Padding has the
// output's zero point, or the scalar `value`.
Status emit_copy(Operation& op, const Tensor& input, const CopyPattern& pattern,
                 const Shape& result, const Tensor* value = nullptr);

// Axis i of the result is axis order[i] of `input`. `result` gets its shape.
Status emit_transpose(Operation& op, const Tensor& input, const int32_t* order, Shape* result);

// Emits a step that fails unless a tensor which arrives at run time has these sizes.
Status expect_dims(Operation& op, const Tensor& tensor, const char* role, const Shape& sizes);

// The sizes of the output's `axes`, which `tensor` gives. If it only arrives at run time, they are
// those that the model fixes, and it must then agree.
Status read_output_dims(Operation& op, const Tensor& tensor, const char* role, Range axes,
                        Shape* sizes);

// shapes.cc
Status reshape(Operation& op);
Status squeeze(Operation& op);
Status expand_dims(Operation& op);
Status shape(Operation& op);
Status broadcast_args(Operation& op);

// slices.cc
Status slice(Operation& op);
Status strided_slice(Operation& op);
Status split(Operation& op);
Status split_v(Operation& op);
Status unpack(Operation& op);

// joins.cc
Status concatenation(Operation& op);
Status pack(Operation& op);

// extend.cc
Status pad(Operation& op);
Status mirror_pad(Operation& op);
Status tile(Operation& op);
Status broadcast_to(Operation& op);
Status fill(Operation& op);
Status zeros_like(Operation& op);

// rearrange.cc
Status transpose(Operation& op);
Status reverse(Operation& op);
Status space_to_depth(Operation& op);
Status depth_to_space(Operation& op);
Status space_to_batch(Operation& op);
Status batch_to_space(Operation& op);

// gather.cc
Status gather(Operation& op);
Status gather_nd(Operation& op);
Status embedding_lookup(Operation& op);
// The two have the same shape but for that axis.
Status emit_gather_along_last_axis(Operation& op, Tensor& table, const Tensor& indices);

// generate.cc
Status range(Operation& op);
Status one_hot(Operation& op);

// resize.cc
Status resize_bilinear(Operation& op);
Status resize_nearest(Operation& op);

}  // namespace tarn::ops
