#include "tarn/compiler/operators/whole_tensor_step.h"

#include "tarn/compiler/operators/state.h"

namespace tarn::ops {

void WholeTensorStep::reads(const Tensor& tensor) {
  TARN_ASSERT(header_.input_count < kMaxOperands);
  input_bytes_[header_.input_count] =
      stored_bytes(tensor.shape.count(), tensor.type, tensor.packing);
  inputs_[header_.input_count++] = Operand(tensor);
}

void WholeTensorStep::updates(const Tensor& variable) {
  reads(variable);
  ++header_.updated_count;
}

Status WholeTensorStep::keeps(Type type, const Shape& shape) {
  Tensor state;
  state.type = type;
  state.shape = shape;
  TARN_TRY(use_own_state(op_, &state, header_.updated_count));
  updates(state);
  return {};
}

void WholeTensorStep::writes(Type type, const Shape& shape) {
  TARN_ASSERT(header_.output_count < kMaxOutputs);
  outputs_[header_.output_count++] = {type, &shape};
}

void WholeTensorStep::complete(WholeTensorHeader* header, int32_t* operand_bytes) {
  const int32_t count = header_.input_count + header_.output_count;
  TARN_ASSERT(count <= kMaxOperands);
  header_.scratch_bytes = static_cast<int32_t>(min<int64_t>(scratch_bytes_, kMaxBytes));
  *header = header_;
  memcpy(operand_bytes, input_bytes_, sizeof input_bytes_);
  for (int32_t i = 0; i < header_.output_count; ++i) {
    // `finish` refuses one that is too large.
    const Output& output = outputs_[i];
    operand_bytes[header_.input_count + i] =
        fits_limit(*output.shape, output.type) ? output.shape->count() * size_of(output.type) : 0;
  }
  op_.keep_params_bytes(kBytes<WholeTensorHeader> + header_.own_bytes + 4 * count);
  op_.set_inputs(inputs_);
}

Status WholeTensorStep::finish(const char* method) {
  if (scratch_bytes_ > kMaxBytes) {
    return op_.fail(Code::kUnsupported, "its working memory is too large: the limit is 1 GiB");
  }
  for (int32_t i = 0; i < header_.output_count; ++i) {
    if (i > 0) TARN_TRY(op_.next_output());
    TARN_TRY(op_.require_output_type(outputs_[i].type));
    if (allows_missing_shapes_ && op_.output.shape.rank == 0) op_.output.free_axes = UINT8_MAX;
    TARN_TRY(op_.set_output_shape(*outputs_[i].shape));
    // Its assignment would be a step between this one's outputs.
    if (op_.output.is_variable && header_.output_count > 1) {
      return op_.fail(Code::kUnsupported, "its output '%' is a variable", op_.output.name);
    }
    if (i > 0) {
      op_.emit_further_output();
    } else {
      TARN_TRY(op_.finish_step(&op_.output));
      op_.emit_alias(op_.output);
    }
  }
  if (*op_.chooser.source() == '\0') op_.chooser.use_generic_code();
  op_.chooser.set_method(method);
  return {};
}

}  // namespace tarn::ops
