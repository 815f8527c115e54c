#include "tarn/compiler/importer.h"

#include "tarn/compiler/operators/advice.h"
#include "tarn/compiler/variables.h"

namespace tarn {
namespace {

constexpr int32_t kAbsentTensor = -1;

using Progress = TensorState::Progress;

bool has_own_operands(const Operator& definition) {
  return kHasState && (definition.traits & Operator::kOwnOperands) != 0;
}

Status read_operands(const Operator& definition, Operation& op) {
  const StoredOperator& stored = op.stored;
  op.input_count = stored.inputs.size;
  while (op.input_count > definition.fewest_inputs &&
         stored.inputs[op.input_count - 1] == kAbsentTensor) {
    --op.input_count;
  }
  const int32_t most =
      definition.most_inputs == Operator::kAny ? kMaxSteps : definition.most_inputs;
  const bool several = (definition.traits & Operator::kSeveralOutputs) != 0;
  const bool none = kHasState && (definition.traits & Operator::kNoOutput) != 0;
  const int32_t fewest_outputs = none || (several && has_own_operands(definition)) ? 0 : 1;
  if (op.input_count < definition.fewest_inputs || op.input_count > most ||
      (several ? stored.outputs.size < fewest_outputs : stored.outputs.size != fewest_outputs)) {
    return op.fail(Code::kInvalidModel,
                   "it has % inputs and % outputs, but takes % to % inputs and %% output",
                   op.input_count, stored.outputs.size, definition.fewest_inputs, most,
                   several ? "at least " : "", fewest_outputs);
  }
  if (!has_own_operands(definition)) {
    const bool keep_packed = (definition.traits & Operator::kReadsPacked) != 0;
    for (int32_t i = 0; i < min(op.input_count, kHeldInputs); ++i) {
      TARN_TRY(op.read_input(i, &op.inputs[i], keep_packed));
    }
    TARN_TRY(op.read_output());
  }
  if (definition.options_type == 0) return {};
  if (stored.options_type == definition.options_type) op.options = stored.options;
  const bool foreign = stored.options_type != 0 && !stored.options.empty();
  if (!op.options.present() && (definition.needs_options || foreign)) {
    return op.fail(Code::kInvalidModel,
                   "its options are missing, or are those of another operator");
  }
  return {};
}

Code check_port_type(const Tensor& tensor, Text& why) {
  if (!kHasComplex || tensor.type != Type::kComplex64) return Code::kOk;
  why.add("'%' has the type complex64, which is only supported between operators", tensor.name);
  return Code::kUnsupported;
}

}  // namespace

bool Importer::must_stop() const {
  return graph_.has_shortage() || operand_count_ > kMaxOperands || graph_.value_count() > kMaxSteps;
}

Text& Importer::problem(Code code) {
  if (first_problem_ != Code::kOk) return log_.add("\n");
  // The parameters are of no more use, so the list can have their room.
  first_problem_ = code;
  graph_.abandon_params();
  const Range room = graph_.workspace().params;
  log_.move_to(reinterpret_cast<char*>(&program_) + room.begin, room.size());
  return log_;
}

void Importer::set_port(int32_t port, const Tensor& tensor) {
  const auto* const name = reinterpret_cast<const uint8_t*>(tensor.name);
  Port& record = const_cast<Port&>(program_.ports()[port]) = {
      graph_.source_at_run_time(Operand(tensor)),
      *name == 0 ? Port::kNoName
                 : graph_.keep_constant(name, static_cast<int32_t>(strlen(tensor.name)) + 1),
      tensor.quantization(),
      {},
      static_cast<uint8_t>(tensor.shape.rank),
      tensor.type,
      tensor.free_axes,
      0};
  memcpy(record.dims, tensor.shape.dims, tensor.shape.rank * sizeof(int32_t));
  if (inspector_ == nullptr) return;
  const auto notify = port < program_.input_count ? inspector_->on_input : inspector_->on_output;
  if (notify != nullptr) notify(inspector_->context, tensor.info());
}

Code Importer::apply_given_shape(int32_t index, Tensor* input, Text& why) {
  const bool is_given = static_cast<size_t>(index) < options_.input_shape_count &&
                        options_.input_shapes[index].rank != 0;
  if (!is_given) {
    // A free batch axis is usual, and 1 is what is meant.
    if (TARN_MESSAGES && input->free_axes > 1 && unshaped_input_ < 0) unshaped_input_ = index;
    return Code::kOk;
  }
  const Shape& shape = options_.input_shapes[index];
  if (shape.rank != input->shape.rank || !fits_limit(shape, input->type)) {
    why.add("the shape given for '%' must have rank %, no negative size, and at most 1 GiB",
            input->name, input->shape.rank);
    return Code::kInvalidArgument;
  }
  graph_.has_resized_inputs = graph_.has_resized_inputs || shape != input->shape;
  input->shape = shape;
  return Code::kOk;
}

void Importer::add_input(int32_t index, Text& why) {
  const int32_t tensor_index = model_.inputs()[index];
  Tensor tensor;
  Code code = graph_.read_unwritten(tensor_index, false, &tensor, why);
  if (kHasState && code == Code::kOk && tensor.is_variable) {
    why.add("tensor % '%' is a variable, which an input can't be", tensor_index, tensor.name);
    code = Code::kUnsupported;
  }
  if (code == Code::kOk) code = check_port_type(tensor, why);
  if (code == Code::kOk) code = apply_given_shape(index, &tensor, why);
  if (code != Code::kOk) {
    graph_.mark_failed(tensor_index);
    problem(code).add("input %: ", index).append(why);
    return;
  }
  graph_.add_input(index, &tensor);
  graph_.define(tensor_index, tensor, graph_.has_resized_inputs);
  set_port(index, tensor);
}

// Whether it reads only constants and results of SHAPE, and at least one of those.
bool Importer::is_shape_arithmetic(const StoredOperator& stored) const {
  bool reads_folded = false;
  for (int32_t i = 0; i < stored.inputs.size; ++i) {
    if (graph_.is_computed_at_run_time(stored.inputs[i])) return false;
    reads_folded = reads_folded || graph_.progress(stored.inputs[i]) == Progress::kFolded;
  }
  return reads_folded;
}

void Importer::report(const Operation& op) const {
  const StoredOperator& stored = op.stored;
  const CallStack::Frame& frame = graph_.calls.frame();
  OperatorReport report;
  char unused[4];
  Text why(unused, sizeof unused);
  for (int32_t i = 0; i < op.input_count + stored.outputs.size; ++i) {
    const bool is_output = i >= op.input_count;
    const int32_t index = is_output ? stored.outputs[i - op.input_count] : stored.inputs[i];
    Tensor tensor;
    if (graph_.read(index, &tensor, why) != Code::kOk) continue;
    if (i == op.input_count) {
      report.output = tensor.info();
      report.folded = tensor.is_folded();
    }
    if (inspector_->on_operand == nullptr) continue;
    inspector_->on_operand(
        inspector_->context,
        {graph_.operator_index, frame.first_tensor + index, tensor.info(), is_output,
         !tensor.source.is_value(), tensor.packing != Packing::kNone});
  }
  const char* const name = stored.is_custom() ? stored.custom_name : builtin_name(stored.code);
  report.index = graph_.operator_index;
  report.name = name == nullptr ? "" : name;
  report.code = stored.code;
  report.subgraph = frame.subgraph;
  const auto is = [&](Builtin code) { return stored.code == static_cast<int32_t>(code); };
  const int32_t calls = is(Builtin::kIf) || is(Builtin::kWhile) ? 2
                        : is(Builtin::kCallOnce)                ? 1
                                                                : 0;
  for (int32_t i = 0; i < calls; ++i) report.calls[i] = op.options.scalar<int32_t>(i);
  if (is(Builtin::kStablehloComposite)) report.calls[0] = op.options.scalar<int32_t>(1);
  report.multiply_accumulates = op.multiply_accumulates;
  report.method = report.folded ? "folded at load" : op.chooser.method();
  if (!report.folded) {
    report.backend = op.chooser.source();
    report.reason = op.chooser.reason();
  }
  if (inspector_->on_operator != nullptr) inspector_->on_operator(inspector_->context, report);
}

Status Importer::prepare(const StoredOperator& stored, Text& why) {
  const CustomOperator* const custom =
      has_operator(Builtin::kCustom) ? find_custom_operator(options_, stored) : nullptr;
  if (custom != nullptr && features().prepare_custom_operator == nullptr) {
    return {Code::kUnsupported, "Options::operators needs tarn::op::kCustom among the operators"};
  }
  const Operator* definition = custom != nullptr ? &kCustomDefinition : nullptr;
  if (has_operator(Builtin::kWhile) && custom == nullptr && features().find_open_slice != nullptr) {
    definition = features().find_open_slice(graph_, stored);
  }
  const Backend* backend = repertoire_.backend;
  if (definition == nullptr)
    definition = repertoire_.find(builtin_code(stored), repertoire_, &backend);
  if (definition == nullptr)
    return {Code::kUnsupported,
            TARN_MESSAGES ? advice_for(stored, repertoire_.named != nullptr) : ""};

  const bool folds = kHasConstantFolding && custom == nullptr && is_shape_arithmetic(stored);
  if (folds && repertoire_.folding_backend != nullptr) backend = repertoire_.folding_backend;
  Operation op(graph_, stored, *backend, budget_, folds, why);
  TARN_TRY(read_operands(*definition, op));
  const int32_t depth = graph_.calls.depth();
  if (kHasUint8Layers && (definition->traits & Operator::kTakesUint8) != 0 &&
      op.inputs[0].type == Type::kUint8) {
    TARN_TRY(features().uint8_layers->prepare_as_int8(op, *definition));
  } else {
    TARN_TRY(custom != nullptr ? features().prepare_custom_operator(op, *custom)
                               : definition->prepare(op));
  }
  if (!has_own_operands(*definition)) TARN_TRY(op.finish_output());
  // Up to an eighth more work is a fair price for the room.
  missed_work_ += op.cost_without_tables - op.multiply_accumulates / 8;
  // An operator that calls a subgraph is reported when it is done, and CALL_ONCE in its place.
  const bool is_final = graph_.calls.depth() == depth && (depth > 0 || !is_initializing());
  if (TARN_MESSAGES && inspector_ != nullptr && is_final) report(op);
  return {};
}

void Importer::add_operator(int32_t index, Text& why) {
  StoredOperator stored;
  const Code read = model_.read_operator(index, &stored, why);
  const int32_t depth = graph_.calls.depth();
  if (is_initializing() && depth == 0 && stored.code != static_cast<int32_t>(Builtin::kCallOnce)) {
    return;
  }
  if (kHasSubgraphs) index += graph_.calls.frame().first_operator;
  graph_.operator_index = index;
  // Operators can share one long list, so the file's size is no bound on these.
  operand_count_ += stored.inputs.size + stored.outputs.size;
  if (must_stop()) return;
  const Status status = read == Code::kOk ? prepare(stored, why) : Status{read, ""};
  if (status.ok() || graph_.has_shortage()) return;

  for (int32_t i = 0; i < stored.outputs.size; ++i) graph_.mark_failed(stored.outputs[i]);
  const bool unsupported = status.code() == Code::kUnsupported;
  // After a failure, shapes are only the stored ones, and may disagree for no fault of theirs.
  if (!unsupported && graph_.follows_failure) return;
  Text& log = problem(unsupported ? Code::kUnsupported : Code::kInvalidModel);
  if (TARN_MESSAGES && !unsupported && unshaped_input_ >= 0) {
    log.add(
        "input % has free axes (-1 in its signature) and needs a shape, from --input-shape, "
        "Options::input_shapes or resize_tensor_input. With the stored one, ",
        unshaped_input_);
    unshaped_input_ = -1;
  }
  if (read != Code::kOk) {
    log.add("operator %: ", index);
  } else if (stored.is_custom()) {
    log.add("operator % (CUSTOM '%'): ", index, stored.custom_name);
  } else if (const char* name = builtin_name(stored.code)) {
    log.add("operator % (%): ", index, name);
  } else {
    log.add("operator % (builtin code %): ", index, stored.code);
  }
  if (depth > 0) log.add("in subgraph %, ", graph_.calls.frame().subgraph);
  log.append(why);
  log.add("%", status.message());
}

// Inlined, every caller on the stack would have a buffer of its own.
TARN_NOINLINE void Importer::with_cause(void (Importer::*add)(int32_t, Text&), int32_t index) {
  char cause[200];
  Text why(cause, sizeof cause);
  graph_.follows_failure = false;
  (this->*add)(index, why);
}

void Importer::add_operators() {
  CallStack& calls = graph_.calls;
  calls.frame().next_operator = 0;
  while (!must_stop()) {
    CallStack::Frame& frame = calls.frame();
    if (frame.next_operator < model_.operator_count()) {
      with_cause(&Importer::add_operator, frame.next_operator);
      // An operator that has entered a subgraph is prepared again when that ends.
      if (&calls.frame() != &frame) continue;
      ++frame.next_operator;
      if (kHasSubgraphs) frame.calls_made = 0;
    } else if (calls.depth() > 0) {
      calls.leave();
      ++calls.frame().calls_made;
    } else {
      return;
    }
  }
  while (calls.depth() > 0) calls.leave();
}

// An inference that ends early leaves such an output as the last whole inference gave it.
Code Importer::keep_between_inferences(int32_t index, Tensor* output, Text& why) {
  const Tensor value = *output;
  const VariableKey key(VariableKey::Owner::kOutput, graph_.calls.frame().subgraph, index);
  const Code code = use_variable(graph_, find_variable(graph_, key), output, why);
  if (code == Code::kOk) append_to(graph_, *output, value);
  return code;
}

void Importer::add_output(int32_t index, Text& why) {
  const int32_t own = model_.outputs().size;
  const int32_t tensor_index =
      index < own ? model_.outputs()[index] : options_.extra_outputs[index - own];
  if (graph_.progress(tensor_index) == Progress::kFailed) return;
  Tensor tensor;
  Code code = graph_.read(tensor_index, &tensor, why);
  if (code == Code::kOk) code = check_port_type(tensor, why);
  // A variable is given out where it lies.
  if (code == Code::kOk && !(kHasState && tensor.is_variable)) {
    graph_.unpack(&tensor);
    graph_.align(&tensor);
    const bool is_skippable =
        has_operator(Builtin::kCircularBuffer) && graph_.first_skippable_value != INT32_MAX &&
        (tensor.is_folded() || tensor.source.index() >= graph_.first_skippable_value);
    if (is_skippable) code = keep_between_inferences(tensor_index, &tensor, why);
  }
  if (code != Code::kOk) {
    if (graph_.needs_more_variables()) return;
    problem(index < own ? code : Code::kInvalidArgument)
        .add(index < own ? "output %: " : "extra output %: ", index < own ? index : index - own)
        .append(why);
    return;
  }
  set_port(program_.input_count + index, tensor);
}

Status Importer::build() {
  const auto for_each = [this](int32_t count, void (Importer::*add)(int32_t, Text&)) {
    for (int32_t index = 0; index < count && !must_stop(); ++index) with_cause(add, index);
  };
  if (options_.input_shape_count > static_cast<size_t>(program_.input_count) ||
      (options_.input_shape_count != 0 && options_.input_shapes == nullptr)) {
    return {Code::kInvalidArgument,
            "there are more input shapes than inputs, or their pointer is null"};
  }
  for_each(program_.input_count, &Importer::add_input);
  add_operators();
  for_each(program_.output_count, &Importer::add_output);
  if (kHasSubgraphs && graph_.has_initial_calls) {
    add_control(graph_, Control::kInitialValues);
    graph_.first_initial_step = graph_.step_count();
    add_operators();
  }

  // Problems that were read from beyond the file aren't real.
  TARN_TRY(model_.check_bounds());
  if (operand_count_ > kMaxOperands) return kTooManyOperands;
  if (graph_.value_count() > kMaxSteps) return kTooManySteps;
  if (model_.outputs().size == 0) problem(Code::kInvalidModel).add("the model has no output");
  return first_problem_ == Code::kOk ? Status{} : Status{first_problem_, log_.c_str()};
}

}  // namespace tarn
