#include "tarn/compiler/operators/custom.h"

#include "tarn/compiler/operators/state.h"
#include "tarn/kernels/core/custom.h"

namespace tarn {
namespace {

// Asks the caller's code for the outputs' shapes, its parameters and its scratch.
TARN_NOINLINE Status call_prepare(Operation& op, const CustomOperator& custom, TensorInfo* outputs,
                                  CustomParams* p) {
  TensorInfo inputs[kMaxCustomTensors];
  const void* constants[kMaxCustomTensors] = {};
  for (int32_t i = 0; i < op.input_count; ++i) {
    Tensor input;
    TARN_TRY(op.read_input(i, &input, true));
    input.packing = Packing::kNone;
    inputs[i] = input.info();
    constants[i] = input.values;
  }
  for (int32_t i = 0; i < op.stored.outputs.size; ++i) {
    Tensor output;
    TARN_TRY(op.peek_output(i, &output));
    outputs[i] = output.info();
  }
  CustomSetup setup{static_cast<size_t>(op.input_count),
                    inputs,
                    constants,
                    static_cast<size_t>(op.stored.outputs.size),
                    outputs,
                    op.stored.custom_options.data,
                    static_cast<size_t>(op.stored.custom_options.size),
                    p->own};
  TARN_TRY(custom.prepare(custom.context, setup));
  if (max(setup.scratch_bytes, setup.state_bytes) > static_cast<size_t>(kMaxBytes)) {
    return op.fail(Code::kUnsupported, "it asks for more scratch or state than the limit of 1 GiB");
  }
  if (setup.state_bytes != 0) {
    p->state_count = 1;
    p->operand_bytes[p->input_count++] = static_cast<int32_t>(setup.state_bytes);
  }
  p->scratch_bytes = static_cast<int32_t>(setup.scratch_bytes);
  return {};
}

TARN_NOINLINE Status read_inputs(Operation& op, Operand* operands, CustomParams* p) {
  for (int32_t i = 0; i < op.input_count; ++i) {
    Tensor input;
    TARN_TRY(op.read_input(i, &input));
    operands[i] = Operand(input);
    p->operand_bytes[i] = input.bytes();
  }
  if (p->state_count == 0) return {};
  Tensor state;
  state.type = Type::kUint8;
  state.shape = {p->operand_bytes[op.input_count]};
  TARN_TRY(ops::use_own_state(op, &state));
  operands[op.input_count] = Operand(state);
  return {};
}

}  // namespace

const CustomOperator* find_custom_operator(const Options& options, const StoredOperator& stored) {
  for (size_t i = 0; i < options.operator_count; ++i) {
    const CustomOperator& custom = options.operators[i];
    if (custom.name == nullptr
            ? custom.builtin_code >= 0 && custom.builtin_code == stored.code
            : stored.is_custom() && strcmp(custom.name, stored.custom_name) == 0) {
      return &custom;
    }
  }
  return nullptr;
}

Status prepare_custom(Operation& op, const CustomOperator& custom) {
  const int32_t output_count = op.stored.outputs.size;
  if (custom.prepare == nullptr || custom.run == nullptr) {
    return op.fail(Code::kUnsupported, "its entry in Options::operators lacks prepare or run");
  }
  if (output_count > static_cast<int32_t>(kMaxCustomTensors)) {
    return op.fail(Code::kUnsupported, "it has % outputs, and the limit is %", output_count,
                   kMaxCustomTensors);
  }
  CustomParams p{};
  p.input_count = static_cast<int16_t>(op.input_count);
  p.output_count = output_count;
  TensorInfo outputs[kMaxCustomTensors];
  TARN_TRY(call_prepare(op, custom, outputs, &p));
  for (int32_t i = 0; i < output_count; ++i) {
    const TensorInfo& output = outputs[i];
    if (!fits_limit(output.shape, output.type)) {
      return op.fail(Code::kUnsupported,
                     "its outputs' shapes are invalid, or pass the limit of 1 GiB");
    }
    p.operand_bytes[p.input_count + i] = output.shape.count() * size_of(output.type);
  }
  Operand inputs[kMaxCustomTensors + 1];
  TARN_TRY(read_inputs(op, inputs, &p));
  op.emit<CustomParams>(kCustomKernel) = p;
  op.keep_params_bytes(p.used_bytes());
  op.set_inputs(inputs);
  op.set_micro_kernels(&custom);
  for (int32_t i = 0; i < output_count; ++i) {
    if (i > 0) TARN_TRY(op.next_output());
    TARN_TRY(op.require_output_type(outputs[i].type));
    TARN_TRY(op.set_output_shape(outputs[i].shape));
    // Its assignment would be a step between this one's outputs.
    if (op.output.is_variable && i + 1 < output_count) {
      return {Code::kUnsupported, "only the last of its outputs may be a variable"};
    }
    if (i > 0) {
      op.emit_further_output();
    } else {
      TARN_TRY(op.finish_step(&op.output));
      op.emit_alias(op.output);
    }
  }
  op.chooser.set_method("the caller's own");
  return {};
}

}  // namespace tarn
