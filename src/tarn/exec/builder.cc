#include "tarn/exec/builder.h"

namespace tarn {
namespace {

constexpr int32_t kAbsentTensor = -1;

using Stage = TensorState::Stage;

}  // namespace

TensorInfo info_of(const StoredTensor& tensor) {
  return {tensor.name, tensor.type, tensor.shape, tensor.quantization(),
          static_cast<size_t>(tensor.shape.count() * size_of(tensor.type))};
}

Text& Builder::problem(Code code) {
  if (first_problem_ != Code::kOk) return log_.add("\n");
  // The parameters are of no more use, so the list can have their room.
  first_problem_ = code;
  log_.move_to(reinterpret_cast<char*>(program_.at(space_.params.begin)), space_.params.size());
  return log_;
}

void Builder::add_input(int32_t index, Text& why) {
  const int32_t tensor_index = model_.inputs()[index];
  StoredTensor tensor;
  Code code = model_.read_tensor(tensor_index, &tensor, why);
  if (code == Code::kOk && space_.tensors[tensor_index].stage != Stage::kUnwritten) {
    why.add("tensor % '%' is listed as an input twice", tensor_index, tensor.name);
    code = Code::kInvalidModel;
  }
  const Source source = Source::step(program_.step_of_input(index));
  if (tensor_index >= 0 && tensor_index < space_.tensors.size) {
    space_.tensors[tensor_index] = {source, -1,
                                    code == Code::kOk ? Stage::kWritten : Stage::kFailed};
  }
  if (code != Code::kOk) {
    problem(code).add("input %: ", index).append(why);
    return;
  }
  const TensorInfo info = info_of(tensor);
  program_.ports()[index] = {nullptr, tensor.shape, source, tensor_index,
                             static_cast<int32_t>(info.bytes)};
  Step& step = program_.steps()[source.index()] = {};
  step.output_bytes = static_cast<uint8_t>(size_of(tensor.type));
  if (inspector_.on_input != nullptr) inspector_.on_input(inspector_.context, info);
}

Code Builder::read_input(int32_t tensor_index, StoredTensor* tensor, Source* source, Text& why) {
  const Code code = model_.read_tensor(tensor_index, tensor, why);
  if (code != Code::kOk) return code;
  const TensorState& state = space_.tensors[tensor_index];
  if (state.stage == Stage::kUnwritten) {
    // An empty constant has no bytes to tell it by.
    if (tensor->data == nullptr && tensor->shape.count() == 0) tensor->data = model_.data();
    if (tensor->data == nullptr) {
      why.add("tensor % '%' is read before any operator writes it, and is no input or constant",
              tensor_index, tensor->name);
      return Code::kInvalidModel;
    }
    *source = Source::constant(static_cast<int32_t>(tensor->data - model_.data()));
    return Code::kOk;
  }
  *source = state.source;
  tensor->data = nullptr;
  if (state.stage == Stage::kFailed) {
    follows_failure_ = true;
    return Code::kOk;
  }
  if (!source->is_step()) tensor->data = model_.data() + source->model_offset();
  if (state.writer >= 0) tensor->shape = space_.shapes[state.writer];
  return Code::kOk;
}

Code Builder::read_operands(const StoredOperator& stored, const Operator& definition, Operation& op,
                            Source* sources, Text& why) {
  op.input_count = stored.inputs.size;
  while (op.input_count > definition.fewest_inputs &&
         stored.inputs[op.input_count - 1] == kAbsentTensor) {
    --op.input_count;
  }
  if (op.input_count < definition.fewest_inputs || op.input_count > definition.most_inputs ||
      stored.outputs.size != 1) {
    why.add("it has % inputs and % outputs, but takes % to % inputs and 1 output", op.input_count,
            stored.outputs.size, definition.fewest_inputs, definition.most_inputs);
    return Code::kInvalidModel;
  }
  for (int32_t i = 0; i < op.input_count; ++i) {
    const Code code = read_input(stored.inputs[i], &op.inputs[i], &sources[i], why);
    if (code != Code::kOk) return code;
  }
  const Code code = model_.read_tensor(stored.outputs[0], &op.output, why);
  if (code != Code::kOk) return code;
  if (space_.tensors[stored.outputs[0]].stage != Stage::kUnwritten) {
    why.add("it writes tensor % '%', which is an input or was written before", stored.outputs[0],
            op.output.name);
    return Code::kInvalidModel;
  }
  if (stored.options_type == definition.options_type) op.options = stored.options;
  if (definition.needs_options && !op.options.present()) {
    why.add("its options are missing, or are those of another operator");
    return Code::kInvalidModel;
  }
  return Code::kOk;
}

Source Builder::add_step(int32_t index, const Operation& op, const Source* sources) {
  Step& step = program_.steps()[program_.step_count++] = {};
  step.kernel = op.emitted.kernel;
  step.operator_index = index;
  step.output_bytes = static_cast<uint8_t>(size_of(op.output.type));
  const int32_t input_count = step.kernel->layout(space_.params_slot).input_count;
  for (int32_t i = 0; i < input_count; ++i) {
    step.inputs[i] = sources[op.emitted.inputs[i]];
    step.input_bytes[i] = static_cast<uint8_t>(size_of(op.inputs[op.emitted.inputs[i]].type));
  }
  const int32_t bytes = round_up(op.emitted.params_bytes, int32_t{8});
  if (first_problem_ == Code::kOk && params_end_ + bytes <= space_.params.end) {
    step.params = static_cast<int32_t>(params_end_);
    memcpy(program_.at(step.params), space_.params_slot, bytes);
  }
  params_end_ += bytes;
  return Source::step(program_.step_count - 1);
}

Code Builder::prepare(int32_t index, const StoredOperator& stored, Text& why) {
  const Operator* definition = find_operator(stored.code);
  if (definition == nullptr) {
    why.add("this operator is not supported");
    return Code::kUnsupported;
  }
  Operation op(backend_, allowance_, model_.data(), space_.params_slot, why);
  Source sources[kMaxOperatorInputs];
  const Code code = read_operands(stored, *definition, op, sources, why);
  if (code != Code::kOk) return code;

  const Status status = definition->prepare(op);
  if (!status.ok()) {
    why.add(status.message());
    return status.code() == Code::kInvalidArgument ? Code::kInvalidModel : status.code();
  }
  const Source source = op.emitted.kernel != nullptr ? add_step(index, op, sources) : sources[0];
  space_.shapes[index] = op.output.shape;
  space_.tensors[stored.outputs[0]] = {source, index,
                                       follows_failure_ ? Stage::kFailed : Stage::kWritten};
  if (inspector_.on_operator != nullptr) {
    inspector_.on_operator(inspector_.context,
                           {index, builtin_name(stored.code), info_of(op.output),
                            op.chooser.method(), op.chooser.source(), op.chooser.reason()});
  }
  return Code::kOk;
}

void Builder::add_operator(int32_t index, Text& why) {
  StoredOperator stored;
  Code code = model_.read_operator(index, &stored, why);
  if (code != Code::kOk) {
    problem(code).add("operator %: ", index).append(why);
  } else if ((code = prepare(index, stored, why)) == Code::kOk) {
    return;
  } else if (code == Code::kUnsupported || !follows_failure_) {
    // After a failure, shapes are only the stored ones, and may disagree for no fault of theirs.
    Text& log = problem(code).add("operator % (", index);
    if (stored.code == StoredOperator::kCustom) {
      log.add("CUSTOM '%'", stored.custom_name);
    } else if (const char* name = builtin_name(stored.code)) {
      log.add(name);
    } else {
      log.add("builtin code %", stored.code);
    }
    log.add("): ").append(why);
  }
  for (int32_t i = 0; i < stored.outputs.size; ++i) {
    const int32_t tensor = stored.outputs[i];
    if (tensor >= 0 && tensor < space_.tensors.size) space_.tensors[tensor].stage = Stage::kFailed;
  }
}

void Builder::add_output(int32_t index, Text& why) {
  const int32_t tensor_index = model_.outputs()[index];
  if (tensor_index >= 0 && tensor_index < space_.tensors.size &&
      space_.tensors[tensor_index].stage == Stage::kFailed) {
    return;
  }
  StoredTensor tensor;
  Source source;
  const Code code = read_input(tensor_index, &tensor, &source, why);
  if (code != Code::kOk) {
    problem(code).add("output %: ", index).append(why);
    return;
  }
  const TensorInfo info = info_of(tensor);
  program_.ports()[program_.input_count + index] = {nullptr, tensor.shape, source, tensor_index,
                                                    static_cast<int32_t>(info.bytes)};
  if (inspector_.on_output != nullptr) inspector_.on_output(inspector_.context, info);
}

Status Builder::build() {
  for (TensorState& state : space_.tensors) state = {};
  program_.step_count = program_.input_count;

  const auto for_each = [this](int32_t count, void (Builder::*add)(int32_t, Text&)) {
    for (int32_t index = 0; index < count; ++index) {
      char cause[200];
      Text why(cause, sizeof cause);
      follows_failure_ = false;
      (this->*add)(index, why);
    }
  };
  for_each(program_.input_count, &Builder::add_input);
  for_each(model_.operator_count(), &Builder::add_operator);
  for_each(program_.output_count, &Builder::add_output);

  // Problems that were read from beyond the file aren't real.
  TARN_TRY(model_.check_bounds());
  if (program_.output_count == 0) problem(Code::kInvalidModel).add("the model has no output");
  return first_problem_ == Code::kOk ? Status{} : Status{first_problem_, log_.c_str()};
}

}  // namespace tarn
