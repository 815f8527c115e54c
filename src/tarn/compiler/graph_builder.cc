#include "tarn/compiler/graph_builder.h"

#include "tarn/compiler/variables.h"
#include "tarn/kernels/movement/constants.h"
#include "tarn/kernels/movement/feed.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

using Progress = TensorState::Progress;

static_assert(kMaxFoldedBytes <= sizeof LiteralParams{}.bytes);

constexpr Status kPoolIsFull{Code::kArenaTooSmall, ""};

// The builder's own limit, which only bounds its stack. A program allows 255.
constexpr int32_t kMaxStepInputs = 24;

void set_computed(Source source, Tensor* tensor) {
  tensor->source = source;
  tensor->data = tensor->values = nullptr;
  tensor->packing = Packing::kNone;
}

}  // namespace

Operand::Operand(const Tensor& tensor)
    : source(tensor.source),
      values(tensor.values),
      constant_bytes(source.is_value() || !(TARN_AHEAD_OF_TIME || tensor.is_folded())
                         ? 0
                         : stored_bytes(tensor.shape.count(), tensor.type, tensor.packing)),
      element_bytes(static_cast<uint8_t>(size_of(tensor.type))),
      packing(tensor.packing),
      is_folded(tensor.is_folded()) {}

GraphBuilder::GraphBuilder(Model& model, int32_t main, Program& program,
                           const BuilderWorkspace& workspace, AheadOfTime* host)
    : calls(model, main, workspace.tensors),
      model_(model),
      program_(program),
      workspace_(workspace),
      ahead_of_time_(host),
      constants_(ahead_of_time() != nullptr ? host->constants : model.data()),
      dispatch_(const_cast<uint8_t*>(program.at(workspace.params.begin)), workspace.params.size()),
      params_end_(workspace.params.begin),
      value_count_(program.input_count) {
  if (ahead_of_time() != nullptr) host->forget_constants();
}

Progress GraphBuilder::progress(int32_t index) const {
  return index >= 0 && index < states().size ? states()[index].progress : Progress::kUnwritten;
}

bool GraphBuilder::is_computed_at_run_time(int32_t index) const {
  return progress(index) == Progress::kFailed ||
         (progress(index) == Progress::kWritten && states()[index].source.is_value());
}

void GraphBuilder::mark_failed(int32_t index) {
  if (index >= 0 && index < states().size) states()[index].progress = Progress::kFailed;
}

void GraphBuilder::mark_open_slice(int32_t index) {
  states()[index] = {Source::value(0), calls.frame().next_operator, Progress::kOpenSlice};
}

StoredOperator GraphBuilder::open_slice(int32_t index) const {
  StoredOperator slice;
  model_.peek_operator(states()[index].shape, &slice);
  return slice;
}

Code GraphBuilder::refuse_handle(const Tensor& tensor, Text& why) {
  why.add("'%' is a variable's handle, where a tensor is needed", tensor.name);
  return Code::kInvalidModel;
}

Code GraphBuilder::use_as_variable(int32_t index, Tensor* tensor, Text& why) {
  const VariableKey key(VariableKey::Owner::kTensor, calls.frame().subgraph, index);
  return use_variable(*this, find_variable(*this, key), tensor, why);
}

// Quantisers drop the signatures of the tensors that they add, and keep the sizes of 1.
bool GraphBuilder::may_replace(const Shape& stored, const Shape& inferred) const {
  bool may = has_free_axes && stored.rank == inferred.rank;
  for (int32_t axis = 0; axis < stored.rank; ++axis) {
    may = may && (stored[axis] == 1 || stored[axis] == inferred[axis]);
  }
  return may || has_resized_inputs;
}

// A tensor's fault is reported once. So is that of a type which operators only hand on.
Code GraphBuilder::read_stored(int32_t index, bool is_result, Tensor* tensor, Text& why) {
  const Code code = model_.read_tensor(index, tensor, why);
  has_free_axes = has_free_axes || tensor->free_axes != 0;
  if (!TARN_MESSAGES || code == Code::kOk) return code;
  const bool is_known = progress(index) == Progress::kFailed || (is_result && follows_failure);
  mark_failed(index);
  follows_failure = follows_failure || is_known;
  return is_known ? Code::kInvalidModel : code;
}

Code GraphBuilder::read_handle_or_tensor(int32_t index, Tensor* tensor, Text& why) {
  const Code code = read_stored(index, false, tensor, why);
  if (code != Code::kOk) return code;
  const bool is_handle = kHasState && tensor->is_handle;
  if (kHasState && tensor->is_variable && !is_handle) return use_as_variable(index, tensor, why);
  const TensorState& state = states()[index];
  if (has_operator(Builtin::kWhile) && state.progress == Progress::kOpenSlice) {
    why.add("the size of the slice '%' depends on the model's input values", tensor->name);
    return Code::kUnsupported;
  }
  if (state.progress == Progress::kUnwritten) {
    // An empty constant has no bytes to tell it by.
    if (tensor->data == nullptr && tensor->shape.count() == 0 && !is_handle) {
      tensor->data = model_.data();
    }
    if (tensor->data == nullptr) {
      why.add("tensor % '%' is read before any operator writes it, and is no input or constant",
              index, tensor->name);
      return Code::kInvalidModel;
    }
    tensor->source = Source::constant(static_cast<int32_t>(tensor->data - model_.data()));
  } else {
    tensor->was_float16 = has_operator(Builtin::kDensify) && tensor->packing == Packing::kFloat16;
    tensor->data = nullptr;
    tensor->packing = Packing::kNone;
    if (state.progress == Progress::kFailed) {
      follows_failure = true;
      return Code::kOk;
    }
    if (state.shape != TensorState::kAsStored) {
      tensor->shape = load<Shape>(workspace_.constant_pool.data + state.shape);
    }
    tensor->source = state.source;
    tensor->packing = state.packing;
    if (kHasConstantFolding && state.progress == Progress::kFolded) {
      tensor->values = workspace_.constant_pool.data + state.source.constant_offset();
      return Code::kOk;
    }
    if (!state.source.is_value()) tensor->data = model_.data() + state.source.constant_offset();
  }
  if (tensor->packing == Packing::kNone) tensor->values = tensor->data;
  return Code::kOk;
}

Code GraphBuilder::read_unwritten(int32_t index, bool may_be_zeros, Tensor* tensor, Text& why) {
  const Code code = read_stored(index, true, tensor, why);
  if (code != Code::kOk) return code;
  if (kHasState && tensor->is_handle) return refuse_handle(*tensor, why);
  tensor->data = nullptr;
  if (tensor->packing != Packing::kNone) {
    why.add("tensor % '%' has a type that only weights may have", index, tensor->name);
    return Code::kUnsupported;
  }
  if (tensor->has_zero_scale() && !may_be_zeros) {
    why.add("tensor % '%' has a quantisation scale of zero", index, tensor->name);
    return Code::kInvalidModel;
  }
  return check_unwritten(index, *tensor, why);
}

TARN_INLINE Code GraphBuilder::check_unwritten(int32_t index, const Tensor& tensor,
                                               Text& why) const {
  if (states()[index].progress == Progress::kUnwritten) return Code::kOk;
  why.add(operator_index < 0 ? "tensor % '%' is listed as an input twice"
                             : "it writes tensor % '%', which is an input or was written before",
          index, tensor.name);
  return Code::kInvalidModel;
}

Code GraphBuilder::pass(const Tensor& given, int32_t index, Text& why) {
  Tensor stored;
  Code code = model_.read_tensor(index, &stored, why);
  if (code == Code::kOk) code = check_unwritten(index, stored, why);
  if (code != Code::kOk) return code;
  if (stored.is_variable && !stored.is_handle) {
    why.add("the variable '%' can't be a subgraph's input or a call's output", stored.name);
    return Code::kUnsupported;
  }
  if (stored.is_handle != given.is_handle || (!given.is_handle && stored.type != given.type)) {
    const auto kind = [](const Tensor& t) { return t.is_handle ? "a handle" : name_of(t.type); };
    why.add("'%' is %, but is given %", stored.name, kind(stored), kind(given));
    return Code::kInvalidModel;
  }
  // Converters store no shape, or a wrong one, where they couldn't infer it.
  define(index, given, stored.shape != given.shape);
  return Code::kOk;
}

uint8_t* GraphBuilder::take_from_pool(int64_t bytes) {
  const int64_t end = (pool_used_ + bytes + 7) & ~int64_t{7};
  if (end > workspace_.constant_pool.size) {
    is_pool_full_ = true;
    return nullptr;
  }
  uint8_t* const room = workspace_.constant_pool.data + pool_used_;
  pool_used_ = static_cast<int32_t>(end);
  return room;
}

void GraphBuilder::define(int32_t index, const Tensor& tensor, bool shape_changed) {
  const Progress progress = follows_failure      ? Progress::kFailed
                            : tensor.is_folded() ? Progress::kFolded
                                                 : Progress::kWritten;
  TensorState& state = states()[index];
  state = {tensor.source, TensorState::kAsStored, progress, tensor.packing};
  if (uint8_t* const room = shape_changed ? take_from_pool(sizeof(Shape)) : nullptr) {
    store(room, 0, tensor.shape);
    state.shape = static_cast<int32_t>(room - workspace_.constant_pool.data);
  }
}

void GraphBuilder::abandon_params() {
  keeps_params_ = false;
  dispatch_.abandon();
}

Source GraphBuilder::append_value(int32_t element_bytes) {
  if (value_count_ < workspace_.values.size) {
    workspace_.values[value_count_] = {0, 0, Space::kArena, static_cast<uint8_t>(element_bytes)};
  }
  return Source::value(value_count_++);
}

Variable* GraphBuilder::add_variable() {
  if (variable_count_ == workspace_.variables.size) {
    needs_more_variables_ = true;
    return nullptr;
  }
  Variable& variable = workspace_.variables[variable_count_++] = {};
  // Past the limit on values, the model is refused before anything reads this.
  variable.value = static_cast<Index>(min(value_count_, kMaxSteps));
  if (append_value(1).index() < workspace_.values.size) {
    workspace_.values[value_count_ - 1].space = Space::kPersistent;
  }
  return &variable;
}

void GraphBuilder::append_step(const NewStep& step, const Layout& layout, const Source* inputs,
                               int32_t first_output) {
  Step record;
  const void* entries[1 + kMaxMicroKernels] = {step.kernel};
  memcpy(entries + 1, step.micro_kernels, sizeof step.micro_kernels);
  record.kernel = dispatch_.add({entries, 1 + step.micro_kernel_count});
  if (layout.table_bytes != 0) {
    TARN_ASSERT(step.table_filler != nullptr);
    const void* const filler[] = {step.table_filler, step.fillers_micro_kernel};
    record.table_filler = dispatch_.add({filler, 2});
  }
  record.operator_index = static_cast<Index>(operator_index);
  record.first_output = static_cast<Index>(first_output);
  record.input_count = static_cast<uint8_t>(layout.input_count);
  record.output_count = 1;
  if (kHasState && (layout.updated_count != 0 || step.kernel == &kSnapshotKernel))
    has_state_ = true;
  for (int32_t i = 0; i < min<int32_t>(layout.input_count, kMaxInputViews); ++i) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a kernel with inputs is given them.
    record.input_bytes[i] = step.inputs[i].element_bytes;
  }

  // Parameters are aligned to 8 bytes, and the inputs end where they begin.
  const int32_t inputs_bytes = layout.input_count * kBytes<Source>;
  const int64_t begin = params_end_;
  const int64_t params = align_up(begin + inputs_bytes, 8);
  params_end_ = params + step.params_bytes;
  if (keeps_params_ && align_up(params_end_, 8) + dispatch_.bytes() <= workspace_.params.end) {
    record.params = static_cast<int32_t>(params);
    auto* const at = const_cast<uint8_t*>(program_.at(record.params));
    // A program that is exported must be the same bytes every time, gaps included.
    if (TARN_AHEAD_OF_TIME) memset(at - (params - begin), 0, static_cast<size_t>(params - begin));
    memcpy(at - inputs_bytes, inputs, inputs_bytes);
    memcpy(at, step.params, step.params_bytes);
  }
  if (step_count_ < workspace_.steps.size) workspace_.steps[step_count_] = record;
  ++step_count_;
}

TARN_NOINLINE Source GraphBuilder::source_at_run_time(const Operand& operand) {
  if (operand.source.is_value()) return operand.source;
  if (!kHasConstantFolding || !operand.is_folded) {
    const uint8_t* const data = model_.data() + operand.source.constant_offset();
    return Source::constant(operand.is_only_for_tables
                                ? offset_for_tables(data)
                                : keep_constant(data, operand.constant_bytes));
  }
  LiteralParams literal{operand.constant_bytes / operand.element_bytes, {}};
  memcpy(literal.bytes, operand.values, operand.constant_bytes);
  const NewStep step{&kLiteralKernel, &literal,
                     kBytes<int32_t> + round_up(operand.constant_bytes, int32_t{4})};
  append_step(step, kLiteralKernel.layout(&literal), &operand.source, value_count_);
  return append_value(operand.element_bytes);
}

void GraphBuilder::add_input(int32_t index, Tensor* input) {
  const int32_t value = program_.input_count - 1 - index;
  input->source = Source::value(value);
  workspace_.values[value] = {0, 0, Space::kArena, static_cast<uint8_t>(size_of(input->type))};
  if (!TARN_STREAMING || !program_.has_feed_step || index != 0) return;
  const FeedParams params{extent_of(input->shape)};
  append_step({&kFeedKernel, &params, sizeof params}, kFeedKernel.layout(&params), &input->source,
              value);
}

void GraphBuilder::add_step(const NewStep& step, Tensor* result) {
  const Layout layout = step.kernel->layout(step.params);
  TARN_ASSERT(layout.input_count <= kMaxStepInputs);
  Source inputs[kMaxStepInputs];
  for (int32_t i = 0; i < layout.input_count; ++i) inputs[i] = source_at_run_time(step.inputs[i]);
  append_step(step, layout, inputs, value_count_);
  set_computed(append_value(size_of(result->type)), result);
}

void GraphBuilder::add_step_without_output(const NewStep& step) {
  Tensor nothing;
  add_step(step, &nothing);
}

void GraphBuilder::convert(const NewStep& step, Tensor* tensor) {
  const Source input = source_at_run_time(*step.inputs);
  append_step(step, step.kernel->layout(step.params), &input, value_count_);
  set_computed(append_value(size_of(tensor->type)), tensor);
}

void GraphBuilder::add_output(Tensor* result) {
  if (step_count_ <= workspace_.steps.size) ++workspace_.steps[step_count_ - 1].output_count;
  set_computed(append_value(size_of(result->type)), result);
}

void GraphBuilder::unpack(Tensor* tensor) {
  if (kHasState && tensor->is_variable) return take_snapshot(*this, tensor);
  if (!kHasPacking || tensor->packing == Packing::kNone) return;
  const UnpackParams params{tensor->shape.count(), tensor->packing};
  Operand packed(*tensor);
  packed.element_bytes = 1;
  convert({&kUnpackKernel, &params, sizeof params, &packed}, tensor);
}

void GraphBuilder::align(Tensor* tensor) {
  constexpr bool kHasWideTypes = has_type(Type::kFloat32) || has_type(Type::kInt16) ||
                                 has_type(Type::kInt32) || has_type(Type::kInt64);
  if (!kHasWideTypes || tensor->data == nullptr || size_of(tensor->type) == 1) return;
  const int32_t count = tensor->shape.count();
  const Operand constant(*tensor);
  convert({&kConstantKernel, &count, sizeof count, &constant}, tensor);
}

uint8_t* GraphBuilder::make_folded(Tensor* result) {
  uint8_t* const room = take_from_pool(result->bytes());
  if (room == nullptr) return nullptr;
  result->source = Source::constant(static_cast<int32_t>(room - workspace_.constant_pool.data));
  result->data = nullptr;
  result->values = room;
  result->packing = Packing::kNone;
  return room;
}

Status GraphBuilder::evaluate(const NewStep& step, Tensor* result) {
  const Layout layout = step.kernel->layout(step.params);
  const uint8_t* const output = make_folded(result);
  const int32_t lasting_bytes = pool_used_;
  uint8_t* const tables = take_from_pool(layout.table_bytes);
  uint8_t* const scratch = take_from_pool(layout.scratch_bytes);
  pool_used_ = lasting_bytes;
  if (is_pool_full_) return kPoolIsFull;
  if (layout.output.count() == 0) return {};

  Operands operands;
  for (int32_t i = 0; i < layout.input_count; ++i) {
    const Operand& input = step.inputs[i];
    operands.inputs[i] = View::of(input.values, layout.inputs[i].whole(), input.element_bytes);
  }
  operands.output = View::of(output, layout.output.whole(), size_of(result->type));
  operands.micro_kernels = step.micro_kernels;
  operands.constants = constants_;
  operands.tables = tables;
  operands.scratch = scratch;
  if (layout.table_bytes != 0) {
    step.table_filler->fill(
        {step.params, step.fillers_micro_kernel, constants_, step.inputs[1].values}, tables);
  }
  return step.kernel->run(step.params, operands, layout.whole());
}

}  // namespace tarn
