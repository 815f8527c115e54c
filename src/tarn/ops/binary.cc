// ADD and MUL.
#include "tarn/kernels/binary.h"

#include "tarn/kernels/limits.h"
#include "tarn/ops/list.h"

namespace tarn::ops {
namespace {

void set_multipliers(BinaryOp kind, Quantization a, Quantization b, Quantization output,
                     BinaryParams& p) {
  p.first_zero_point = static_cast<int16_t>(a.zero_point);
  p.second_zero_point = static_cast<int16_t>(b.zero_point);
  p.zero_point = output.zero_point;
  if (kind == BinaryOp::kMultiply) {
    p.result = within_32_bits(multiplier_of(a.scale, b.scale, output.scale));
    return;
  }
  // Both go to a common scale of twice the larger one, with headroom below it.
  const float larger = max(a.scale, b.scale);
  p.first = within_32_bits(multiplier_of(a.scale, 1, larger, -1));
  p.second = within_32_bits(multiplier_of(b.scale, 1, larger, -1));
  p.result = within_32_bits(multiplier_of(larger, 1, output.scale, 1 - kAddHeadroomBits));
}

}  // namespace

Status binary(Operation& op, BinaryOp kind) {
  enum : int32_t { kActivation };
  const Type type = op.inputs[0].type;
  if ((type != Type::kFloat32 && type != Type::kInt8) || op.inputs[1].type != type) {
    return op.fail(Code::kUnsupported,
                   "the types % and % are not supported: both must be float32, or both int8", type,
                   op.inputs[1].type);
  }
  TARN_TRY(op.require_output_type(type));
  Shape shape;
  if (!Broadcast::common_shape(op.inputs[0].shape, op.inputs[1].shape, &shape)) {
    return op.fail(Code::kInvalidModel, "the shapes % and % don't broadcast", op.inputs[0].shape,
                   op.inputs[1].shape);
  }
  TARN_TRY(op.set_output_shape(shape));

  // Both operators commute exactly, so the more widely spread input can go second.
  Broadcast broadcast(op.inputs[0].shape, op.inputs[1].shape, shape);
  const int32_t first = broadcast.spread[0] > broadcast.spread[1] ? 1 : 0;
  if (first == 1) swap(broadcast.spread[0], broadcast.spread[1]);
  auto& p = op.emit<BroadcastParams>(kBinaryKernel, first, 1 - first);
  p.broadcast = broadcast;

  Activation activation{};
  Quantization a;
  Quantization b;
  Quantization output;
  TARN_TRY(op.read_activation(kActivation, &activation));
  TARN_TRY(op.read_quantization(op.inputs[first], true, &a));
  TARN_TRY(op.read_quantization(op.inputs[1 - first], true, &b));
  TARN_TRY(op.read_quantization(op.output, true, &output));
  p.arithmetic.limits = limits_of(type, output, activation);
  if (type == Type::kInt8) set_multipliers(kind, a, b, output, p.arithmetic);

  p.loop = op.chooser.choose(&Backend::binary, BinaryKind{kind, lane_of(type)});
  op.chooser.set_method("elementwise");
  return p.loop == nullptr ? kNoLoop : Status{};
}

}  // namespace tarn::ops
