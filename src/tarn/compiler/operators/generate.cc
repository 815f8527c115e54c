// RANGE and ONE_HOT.
#include "tarn/kernels/movement/generate.h"

#include "tarn/base/exact_float.h"
#include "tarn/compiler/operators/layout.h"

namespace tarn::ops {
namespace {

// -1 if the step never gets from the start to the limit.
template <class T>
int64_t count_between(const Operation& op) {
  const T start = load<T>(op.inputs[0].values);
  const T limit = load<T>(op.inputs[1].values);
  const T step = load<T>(op.inputs[2].values);
  if constexpr (kIsFloat<T>) {
    if (is_nan(start) || is_nan(limit) || is_nan(step)) return -1;
  }
  if (!((step > 0 && start <= limit) || (step < 0 && start >= limit))) return -1;
  if constexpr (kIsFloat<T>) {
    const float steps = (Exact(limit) - start) / step;
    if (!is_finite(steps) || steps >= static_cast<float>(INT32_MAX)) return INT32_MAX;
    return static_cast<int32_t>(__builtin_ceilf(steps));
  } else {
    const auto distance = [](T a, T b) {
      return static_cast<uint64_t>(max(a, b)) - static_cast<uint64_t>(min(a, b));
    };
    return start == limit
               ? 0
               : min<uint64_t>((distance(start, limit) - 1) / distance(step, 0), INT32_MAX) + 1;
  }
}

}  // namespace

Status range(Operation& op) {
  const Type type = op.inputs[0].type;
  if (!has_type(type) && type == Type::kFloat32) return kNoMicroKernel;
  if (type != Type::kFloat32 && type != Type::kInt32 && type != Type::kInt64) {
    return op.fail(Code::kUnsupported, "the type % is not supported", type);
  }
  for (int32_t i = 0; i < op.input_count; ++i) {
    const Tensor& input = op.inputs[i];
    if (input.type != type || input.shape.count() != 1) {
      return op.fail(Code::kInvalidModel, "the start, the limit and the step must each be one %",
                     type);
    }
    TARN_TRY(op.require_known(input, "range"));
  }
  const int64_t count = type == Type::kFloat32 ? count_between<float>(op)
                        : type == Type::kInt32 ? count_between<int32_t>(op)
                                               : count_between<int64_t>(op);
  if (count < 0)
    return op.fail(Code::kInvalidModel, "the step never gets from the start to the limit");
  Shape shape;
  TARN_TRY(append_axis(op, &shape, count));
  TARN_TRY(op.require_output_type(type));
  TARN_TRY(op.set_output_shape(shape));
  auto& p = op.emit<RangeParams>(kRangeKernel);
  memcpy(p.start, op.inputs[0].values, size_of(type));
  memcpy(p.step, op.inputs[2].values, size_of(type));
  p.count = shape[0];
  p.is_float = type == Type::kFloat32;
  op.chooser.set_method("counted");
  return {};
}

Status one_hot(Operation& op) {
  enum : int32_t { kAxis };
  const Tensor& classes = op.inputs[0];
  const Tensor& on = op.inputs[2];
  const Tensor& off = op.inputs[3];
  if (!is_index_list(classes, classes.shape.count())) {
    return op.fail(Code::kInvalidModel, "the indices must be int32 or int64, not %", classes.type);
  }
  if (on.type != off.type || on.shape.count() != 1 || off.shape.count() != 1) {
    return op.fail(Code::kInvalidModel, "the values for on and off must be scalars of one type");
  }
  Shape depth;
  int32_t axis = 0;
  TARN_TRY(op.read_shape(op.inputs[1], "depth", &depth));
  if (depth.rank != 1) return op.fail(Code::kInvalidModel, "the depth must be one value");
  TARN_TRY(op.resolve_axis(op.options.scalar<int32_t>(kAxis), classes.shape.rank + 1, &axis));
  Shape shape;
  for (int32_t i = 0; i <= classes.shape.rank; ++i) {
    TARN_TRY(append_axis(op, &shape, i == axis ? depth[0] : classes.shape[i < axis ? i : i - 1]));
  }
  TARN_TRY(op.require_output_type(on.type));
  TARN_TRY(op.set_output_shape(shape));
  op.emit<Extent>(kOneHotKernel, classes, on) = extent_around(shape, axis);
  op.set_third_input(off);
  op.chooser.set_method("filled");
  return {};
}

}  // namespace tarn::ops
