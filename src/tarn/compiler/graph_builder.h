// A program while its operators are being added: what is known of each tensor, and the values and
// steps so far.
#pragma once

#include "tarn/compiler/ahead_of_time.h"
#include "tarn/compiler/call_stack.h"
#include "tarn/compiler/dispatch_builder.h"

namespace tarn {

// Constant folding: shapes are known at load, so arithmetic on them is done then, and leaves no
// step.
constexpr bool kHasConstantFolding = has_operator(Builtin::kShape, Builtin::kBroadcastArgs);
constexpr int32_t kMaxFoldedBytes = 128;

// A tensor as operators see it: with its inferred shape, and where its elements come from.
struct Tensor : StoredTensor {
  Source source;  // A constant's offset is from the start of the model.
  // Null unless they are known at load, and aren't packed. Those of a folded tensor last only as
  // long as the load, so parameters may refer to `data` alone.
  const uint8_t* values = nullptr;
  bool was_float16 = false;  // As the file has it.

  bool is_folded() const { return kHasConstantFolding && values != nullptr && data == nullptr; }
  int32_t bytes() const { return shape.count() * size_of(type); }
};

struct BuilderWorkspace {
  Span<TensorState> tensors;
  Span<uint8_t> constant_pool;  // Folded tensors, and shapes that differ from the stored ones.
  uint8_t* params_slot;         // kMaxParamsBytes, for the step that is being emitted.
  // The program's own room. The offsets are for the parameters and the dispatch table.
  Span<Value> values;
  Span<Step> steps;
  Range params;
  Span<Variable> variables;
};

// What a step needs to know of a tensor that it reads.
struct Operand {
  Operand() = default;
  explicit Operand(const Tensor& tensor);

  Source source;
  const uint8_t* values = nullptr;
  int32_t constant_bytes = 0;  // As stored. Only for a constant that is folded or to be kept.
  uint8_t element_bytes = 0;
  Packing packing = Packing::kNone;
  bool is_folded = false;
  bool is_only_for_tables = false;  // Such as weights that are repacked.
};

// A kernel with all that it is to be given. Its layout says how many of the inputs it reads.
struct NewStep {
  const Kernel* kernel = nullptr;
  const void* params = nullptr;
  int32_t params_bytes = 0;
  const Operand* inputs = nullptr;
  int32_t micro_kernel_count = 0;
  const void* micro_kernels[kMaxMicroKernels] = {};
  const TableFiller* table_filler = nullptr;
  const void* fillers_micro_kernel = nullptr;
};

// The compiler can only guess how much room a model will need. A builder that outgrows its room
// goes on counting, and is begun again with more.
class GraphBuilder {
 public:
  // The model's selected subgraph is `main`. `host` is null for a model that runs where it loads.
  GraphBuilder(Model& model, int32_t main, Program& program, const BuilderWorkspace& workspace,
               AheadOfTime* host);

  Model& model() const { return model_; }
  const BuilderWorkspace& workspace() const { return workspace_; }
  AheadOfTime* ahead_of_time() const { return TARN_AHEAD_OF_TIME ? ahead_of_time_ : nullptr; }

  // ---- Tensors. Reading fills in a newly made struct, or writes the cause to `why`. ----

  // Indices are those of the subgraph that `calls` is in.
  Code read_handle_or_tensor(int32_t index, Tensor* tensor, Text& why);
  TARN_INLINE Code read(int32_t index, Tensor* tensor, Text& why) {
    const Code code = read_handle_or_tensor(index, tensor, why);
    return kHasState && code == Code::kOk && tensor->is_handle ? refuse_handle(*tensor, why) : code;
  }
  // For a tensor that is about to get its values. Only if they may all be zeros may its scale be 0.
  Code read_unwritten(int32_t index, bool may_be_zeros, Tensor* tensor, Text& why);
  void define(int32_t index, const Tensor& tensor, bool shape_changed);
  // Defines a tensor or a handle as another one, whose shape it takes.
  Code pass(const Tensor& given, int32_t index, Text& why);
  // Makes a tensor that has been read stand for the variable that is kept under its index.
  Code use_as_variable(int32_t index, Tensor* tensor, Text& why);
  void mark_failed(int32_t index);
  // For the current operator's output. `open_slice` gives that operator back.
  void mark_open_slice(int32_t index);
  StoredOperator open_slice(int32_t index) const;
  // kUnwritten for an index that is out of range.
  TensorState::Progress progress(int32_t index) const;
  bool is_computed_at_run_time(int32_t index) const;

  // Whether a stored shape with no signature may be only a placeholder for the inferred one.
  bool may_replace(const Shape& stored, const Shape& inferred) const;

  // ---- Constants. Each of these gives the offset of some of the model's bytes. ----

  // For those that an inference reads.
  TARN_INLINE int32_t keep_constant(const uint8_t* data, int32_t bytes) const {
    return ahead_of_time() != nullptr ? ahead_of_time_->keep(data, bytes) : offset_for_tables(data);
  }
  // For those that only a TableFiller reads.
  int32_t offset_for_tables(const uint8_t* data) const {
    return static_cast<int32_t>(data - constants_);
  }

  // ---- Values and steps. Each of these sets the source of the tensor that it is given. ----

  // Makes the tensor one of the model's inputs. A row-fed one gets the step that feeds it.
  void add_input(int32_t index, Tensor* input);
  void add_step(const NewStep& step, Tensor* result);
  // For a step that only updates its inputs, or marks a place. It still has a value, which is
  // empty.
  void add_step_without_output(const NewStep& step);
  // Gives the latest step one more output.
  void add_output(Tensor* result);
  // Runs the step now, and gives the result its values. Its inputs' values must be known.
  Status evaluate(const NewStep& step, Tensor* result);
  // Makes `result` a folded tensor, and returns the room for its values. Null if there is none.
  uint8_t* make_folded(Tensor* result);
  // Makes a tensor plain: adds a step that gives a packed one's values in full, or that takes a
  // snapshot of a variable.
  void unpack(Tensor* tensor);
  // Adds a step that copies a constant out of the model, where it may lie at any address, unless
  // its elements are bytes. Callers read outputs through typed pointers.
  void align(Tensor* tensor);

  // Where a step or the caller can find an operand at run time.
  Source source_at_run_time(const Operand& operand);

  Span<Variable> variables() const { return {workspace_.variables.data, variable_count_}; }
  // With a value of its own. Null if there is no room.
  Variable* add_variable();

  // Parameters are counted from now on, but not kept.
  void abandon_params();

  CallStack calls;
  int32_t operator_index = -1;  // Of the steps to come.
  // Set by reading the output of an operator that failed.
  bool follows_failure = false;
  bool has_flips = false;      // See operators/unsigned_bytes.h.
  bool has_free_axes = false;  // Some tensor so far has.
  bool has_resized_inputs = false;
  // A CALL_ONCE is waiting. Its steps come after the inference's, from `first_initial_step`.
  bool has_initial_calls = false;
  int32_t first_initial_step = -1;
  // An inference may end early, and leave the values from here on uncomputed.
  int32_t first_skippable_value = INT32_MAX;
  int32_t guessed_periods = 0;  // See CIRCULAR_BUFFER.

  // These may be past their room, and then the program is incomplete.
  int32_t value_count() const { return value_count_; }
  int32_t step_count() const { return step_count_; }
  int64_t params_end() const { return params_end_; }
  DispatchBuilder& dispatch() { return dispatch_; }
  // Nothing that was done since a shortage of one of these is to be trusted.
  bool is_pool_full() const { return is_pool_full_; }
  bool needs_more_variables() const { return kHasState && needs_more_variables_; }
  bool has_shortage() const { return is_pool_full() || needs_more_variables() || calls.is_full(); }
  // Whether any step updates a value or takes a snapshot.
  bool has_state() const { return kHasState && has_state_; }

 private:
  // The step's first output is the value `first_output`.
  void append_step(const NewStep& step, const Layout& layout, const Source* inputs,
                   int32_t first_output);
  // Replaces a tensor by the output of a step that reads only it.
  void convert(const NewStep& step, Tensor* tensor);
  Source append_value(int32_t element_bytes);
  uint8_t* take_from_pool(int64_t bytes);
  Span<TensorState> states() const { return calls.frame().tensors; }
  static Code refuse_handle(const Tensor& tensor, Text& why);
  Code read_stored(int32_t index, bool is_result, Tensor* tensor, Text& why);
  Code check_unwritten(int32_t index, const Tensor& tensor, Text& why) const;

  Model& model_;
  Program& program_;
  const BuilderWorkspace& workspace_;
  AheadOfTime* ahead_of_time_;
  const uint8_t* constants_;
  DispatchBuilder dispatch_;
  int64_t params_end_;
  int32_t value_count_;
  int32_t step_count_ = 0;
  int32_t pool_used_ = 0;
  int32_t variable_count_ = 0;
  bool keeps_params_ = true;
  bool needs_more_variables_ = false;
  bool has_state_ = false;
  bool is_pool_full_ = false;
};

}  // namespace tarn
