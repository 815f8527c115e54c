// The Signal operators that hold samples back.
#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/named_options.h"
#include "tarn/compiler/operators/signal.h"
#include "tarn/compiler/operators/whole_tensor_step.h"
#include "tarn/kernels/signal/frames.h"

namespace tarn::ops {
namespace {

// Two of these together still fit a tensor.
constexpr int32_t kMaxSamples = 1 << 27;

Status emit_framer(Operation& op, const FramerParams& p, const Shape& shape, bool tells_if_due) {
  constexpr Shape kScalar;
  TARN_TRY(require_output_count(op, tells_if_due ? 2 : 1));
  TARN_TRY(require_type(op, op.inputs[0], "input", Type::kInt16));
  WholeTensorStep step(op);
  step.reads(op.inputs[0]);
  TARN_TRY(step.keeps(Type::kInt16, {p.streams, p.history}));
  TARN_TRY(step.keeps(Type::kInt32, kScalar));
  step.writes(Type::kInt16, shape);
  if (tells_if_due) step.writes(Type::kBool, kScalar);
  step.emit(kFramerKernel, p);
  return step.finish("");
}

}  // namespace

Status delay(Operation& op) {
  Rows rows{};
  TARN_TRY(read_rows(op, op.inputs[0], &rows));
  NamedOptions options(op);
  FramerParams p;
  p.streams = rows.count;
  p.frame = p.step = rows.length;
  p.history = options.integer("delay_length", 0, kMaxSamples);
  TARN_TRY(options.status());
  return emit_framer(op, p, op.inputs[0].shape, false);
}

Status framer(Operation& op) {
  Rows rows{};
  TARN_TRY(read_rows(op, op.inputs[0], &rows));
  NamedOptions options(op);
  FramerParams p;
  p.frame = options.integer("frame_size", 1, kMaxSamples);
  p.step = options.integer("frame_step", 1, kMaxSamples);
  const bool starts_full = options.flag("prefill");
  TARN_TRY(options.status());
  Shape shape = op.inputs[0].shape;
  if (rows.length % p.step != 0 || shape.rank == kMaxRank) {
    return op.fail(Code::kInvalidModel, "the input's shape % can't be cut into steps of %", shape,
                   p.step);
  }
  p.streams = rows.count;
  p.steps = shape.dims[shape.rank - 1] = rows.length / p.step;
  shape.dims[shape.rank++] = p.frame;
  p.warm_up = starts_full ? 0 : (p.frame - 1) / p.step;
  p.history = starts_full ? max(p.frame - p.step, int32_t{0}) : p.warm_up * p.step;
  return emit_framer(op, p, shape, true);
}

Status stacker(Operation& op) {
  NamedOptions options(op);
  FramerParams p;
  p.step = options.integer("num_channels", 1, kMaxSamples);
  const int32_t most_rows = kMaxSamples / p.step;
  const int32_t before = options.integer("stacker_left_context", 0, most_rows);
  p.warm_up = options.integer("stacker_right_context", 0, most_rows - before);
  p.period = options.integer("stacker_step", 1, kMaxSamples);
  TARN_TRY(options.status());
  TARN_TRY(require_type_and_shape(op, op.inputs[0], "input", Type::kInt16, {p.step}));
  p.history = (before + p.warm_up) * p.step;
  p.frame = p.history + p.step;
  p.repeats_first = 1;
  return emit_framer(op, p, {p.frame}, true);
}

Status overlap_add(Operation& op) {
  const Tensor& input = op.inputs[0];
  Shape shape = input.shape;
  if ((input.type != Type::kFloat32 && input.type != Type::kInt16) || shape.rank < 2) {
    return op.fail(Code::kUnsupported,
                   "the input must be frames of float32 or int16, not % with shape %", input.type,
                   shape);
  }
  if (!has_type(input.type)) return kNoMicroKernel;
  Rows rows{};
  TARN_TRY(read_rows(op, input, &rows));
  NamedOptions options(op);
  const int32_t frames = shape[--shape.rank - 1];
  const OverlapAddParams p{rows.count / frames, frames, rows.length,
                           options.integer("frame_step", 1, rows.length), size_of(input.type)};
  TARN_TRY(options.status());
  shape.dims[shape.rank - 1] = frames * p.step;
  WholeTensorStep step(op);
  step.reads(input);
  TARN_TRY(step.keeps(input.type, {p.streams, p.frame - p.step}));
  step.writes(input.type, shape);
  step.emit(kOverlapAddKernel, p);
  return step.finish("");
}

}  // namespace tarn::ops
