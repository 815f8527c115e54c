#include "tarn/ops/operator.h"

namespace tarn {

Status Operation::set_output_shape(const Shape& shape) {
  if (!fits_limit(shape, output.type)) {
    return fail(Code::kUnsupported, "the output % is too large: the limit is 1 GiB", shape);
  }
  if (!output.shape_is_placeholder && output.shape != shape) {
    return fail(Code::kInvalidModel, "the output's shape is stored as %, but the inputs give %",
                output.shape, shape);
  }
  output.shape = shape;
  return {};
}

Status Operation::require_output_type(Type type) {
  if (output.type == type) return {};
  return fail(Code::kInvalidModel, "the output's type is %, but it must be %", output.type, type);
}

Status Operation::read_quantization(const StoredTensor& tensor, bool must_have_scale,
                                    Quantization* result) {
  if (tensor.scales.size > 1) {
    return fail(Code::kUnsupported, "'%' has a scale for each channel, which only weights may have",
                tensor.name);
  }
  if (tensor.scales.size == 0 && must_have_scale && is_quantized(tensor.type)) {
    return fail(Code::kInvalidModel, "'%' is %, but has no quantisation scale", tensor.name,
                tensor.type);
  }
  *result = tensor.quantization();
  return {};
}

int32_t Operation::scratch_for_rows() const {
  constexpr int32_t kLeast = 64;
  if (allowance.roomy) return allowance.scratch_bytes;
  const int32_t row_bytes = extent_of(inputs[0].shape).row_count() * size_of(inputs[0].type);
  return min(allowance.scratch_bytes,
             max(min(row_bytes, allowance.scratch_bytes) * 2 - kLeast, kLeast));
}

Status Operation::read_activation(int32_t field, Activation* activation) {
  const auto stored = options.scalar<uint8_t>(field);
  *activation = static_cast<Activation>(stored);
  if (*activation <= Activation::kRelu6) return {};
  return fail(Code::kUnsupported,
              "the fused activation % is not one of NONE, RELU, RELU_N1_TO_1 and RELU6", stored);
}

Status Operation::read_padding(int32_t field, Padding* padding) {
  const auto stored = options.scalar<uint8_t>(field);
  *padding = static_cast<Padding>(stored);
  if (*padding <= Padding::kValid) return {};
  return fail(Code::kInvalidModel, "the padding % is neither SAME nor VALID", stored);
}

}  // namespace tarn
