#include "tarn/kernels/sequence/svdf.h"

#include "tarn/base/exact_float.h"
#include "tarn/compiler/operators/recurrent.h"
#include "tarn/kernels/core/clamp_range.h"

namespace tarn::ops {
namespace {

enum : int32_t { kRankField, kActivationField };
constexpr int32_t kHistory = 4;  // Among the operator's inputs.

// TFLM works this ratio out in floats.
Multiplier float_ratio(float a, float b, float c) {
  return within_32_bits(multiplier_of(clamp<float>(Exact(a) * b / c, 0x1p-100F, 0x1p100F), 1, 1));
}

Status read_sizes(Operation& op, SvdfParams& p) {
  const Tensor& input = op.inputs[kSvdfFeatures];
  const Shape& time = op.inputs[kSvdfTimeWeights].shape;
  if ((input.type != Type::kFloat32 && input.type != Type::kInt8) || input.shape.rank != 2) {
    return op.fail(Code::kUnsupported,
                   "the input must be float32 or int8 with rank 2, not % with shape %", input.type,
                   input.shape);
  }
  p.rank = op.options.scalar<int32_t>(kRankField);
  if (time.rank != 2 || p.rank < 1 || time[0] % p.rank != 0) {
    return op.fail(Code::kInvalidModel, "the time weights' shape % doesn't suit the rank %", time,
                   p.rank);
  }
  p.batches = input.shape[0];
  p.features = {input.shape[1], time[0], lane_of(input.type)};
  p.taps = time[1];
  op.multiply_accumulates = int64_t{p.batches} * time[0] * (input.shape[1] + time[1]);
  TARN_TRY(require_few_enough(op, p.features.depth, "input features"));
  TARN_TRY(require_few_enough(op, p.taps, "taps"));
  return require_few_enough(op, p.features.channels, "filters");
}

// The integer form ignores its activation, as TFLM's does.
Status set_integer_arithmetic(Operation& op, float weight_scale, Quantization history,
                              SvdfParams& p) {
  Quantization input;
  Quantization time;
  Quantization output;
  TARN_TRY(op.read_quantization(op.inputs[kSvdfFeatures], true, &input));
  TARN_TRY(op.read_quantization(op.inputs[kSvdfTimeWeights], true, &time));
  TARN_TRY(op.read_quantization(op.output, true, &output));
  p.features.zero_point = static_cast<int8_t>(input.zero_point);
  p.history_zero_point = static_cast<int16_t>(history.zero_point);
  p.zero_point = static_cast<int8_t>(output.zero_point);
  p.to_history = float_ratio(input.scale, weight_scale, history.scale);
  p.to_output = float_ratio(history.scale, time.scale, output.scale);
  return {};
}

Status set_float_arithmetic(Operation& op, float weight_scale, SvdfParams& p) {
  Activation activation{};
  TARN_TRY(op.read_activation(kActivationField, &activation));
  p.to_history.value = bit_cast<int32_t>(weight_scale);
  p.limits = clamp_range_of(Type::kFloat32, {}, activation);
  return {};
}

bool select_micro_kernels(Operation& op, const SvdfParams& p, SvdfMicroKernels* k) {
  const Lane history = p.features.output;
  *k = {select_product(op, p.features, 1),
        op.chooser.choose(&Backend::signal, SignalKind{SignalOp::kFir, history}), nullptr, nullptr};
  if (k->features == nullptr || k->filters == nullptr) return false;
  if (history == Lane::kF32) return true;
  k->to_output = select_rescaling(op, Lane::kI8);
  k->to_history = select_rescaling(op, history);
  return k->to_history != nullptr && k->to_output != nullptr;
}

Status read_time_weights(Operation& op, Tensor* time) {
  TARN_TRY(op.read_input(kSvdfTimeWeights, time));
  const bool is_float = op.inputs[kSvdfFeatures].type == Type::kFloat32;
  if (is_float ? time->type == Type::kFloat32
               : time->type == Type::kInt8 || time->type == Type::kInt16) {
    return {};
  }
  return op.fail(Code::kUnsupported, "% input with % time weights is not supported",
                 op.inputs[kSvdfFeatures].type, time->type);
}

}  // namespace

Status svdf(Operation& op) {
  Tensor& input = op.inputs[kSvdfFeatures];
  Tensor& time = op.inputs[kSvdfTimeWeights];
  Tensor& other = op.inputs[kSvdfFeatureWeights];
  SvdfParams p;
  TARN_TRY(op.read_input(kSvdfFeatures, &input));
  TARN_TRY(read_time_weights(op, &time));
  TARN_TRY(op.read_output());
  TARN_TRY(read_sizes(op, p));
  const bool is_float = input.type == Type::kFloat32;
  const Shape shape{p.batches, p.features.channels / p.rank};
  p.features.output = lane_of(time.type);

  WholeTensorStep step(op);
  float weight_scale = 1;
  TARN_TRY(read_matrix(op, kSvdfFeatureWeights, true, &p.features, &other, &weight_scale));
  step.reads(input);
  step.reads(other);
  step.reads(time);
  if (op.stored.inputs[kSvdfBias] >= 0) {
    Tensor& bias = op.inputs[kSvdfBias];
    TARN_TRY(op.read_input(kSvdfBias, &bias));
    TARN_TRY(require_type_and_shape(op, bias, "bias", is_float ? Type::kFloat32 : Type::kInt32,
                                    {shape[1]}));
    step.reads(bias);
  }
  Quantization history;
  other = {};
  TARN_TRY(read_state(op, kHistory, "state", time.type, int64_t{p.batches} * time.shape.count(),
                      &other, &history));
  step.updates(other);
  step.writes(input.type, shape);
  TARN_TRY(is_float ? set_float_arithmetic(op, weight_scale, p)
                    : set_integer_arithmetic(op, weight_scale, history, p));

  SvdfMicroKernels micro_kernels{};
  if (!select_micro_kernels(op, p, &micro_kernels)) return kNoMicroKernel;
  step.emit(kSvdfKernel, p, svdf_scratch_bytes(p, micro_kernels));
  op.set_micro_kernels(micro_kernels);
  TARN_TRY(step.finish("weights in place"));
  return op.finish_output();
}

}  // namespace tarn::ops
