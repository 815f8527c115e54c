// What an operator sees when a model loads. It checks its tensors and options, infers its output's
// shape, and emits a kernel with plain parameters. Nothing of it remains at run time.
//
// An operator may be several steps. Their number must not depend on the back end or the budget.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/compiler/graph_builder.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

constexpr int32_t kHeldInputs = 4;
constexpr int32_t kMaxParamsBytes = 256;

// What the plan allows an operator to spend on speed.
struct Budget {
  int32_t scratch_bytes = 0;
  int32_t row_scratch_bytes = 0;  // For pools and reductions, which can make do with little.
  bool is_for_speed = false;
  bool pack_weights = false;
  bool keeps_tables = false;  // If not, they may be filled for every inference.
  bool roomy = false;       // For a host. On a device, scratch keeps in proportion to the tensors.
  bool small_code = false;  // The program is for a build with TARN_SMALL_CODE, unlike this one.
  // Of the scratch, for a large integer layer's patches. Each worker has patches of its own.
  uint8_t patch_eighths = 8;

  bool wants_small_code() const { return kSmallCode || (TARN_AHEAD_OF_TIME && small_code); }
};

// A short list of integers that are known at load, such as a shape or paddings.
struct Integers {
  int32_t size = 0;
  int32_t values[2 * kMaxRank] = {};  // Held to the range of int32.

  int32_t operator[](int32_t index) const { return values[index]; }
};

// For a result whose cause, if it is a failure, has been written to Operation::why.
TARN_INLINE Status as_status(Code code) { return {code, ""}; }

struct Uint8Layers;

class Operation {
 public:
  // With `folds`, small steps whose inputs are known are constant-folded.
  Operation(GraphBuilder& builder, const StoredOperator& op, const Backend& backend, Budget allowed,
            bool folds, Text& cause)
      : graph(builder),
        why(cause),
        stored(op),
        chooser(backend, builder.ahead_of_time()),
        budget(allowed),
        model(builder.model().data()),
        folds_(folds) {}

  // Few operators need these two: the functions below are the usual way to them.
  GraphBuilder& graph;
  Text& why;

  const StoredOperator& stored;
  Tensor inputs[kHeldInputs];  // The first ones. read_input gives any.
  int32_t input_count = 0;
  Tensor output;  // The first, until next_output.
  Table options;
  Chooser chooser;
  Budget budget;
  const uint8_t* model;
  const Uint8Layers* uint8_layers = nullptr;  // Set if its int8 tensors stand for uint8 ones.
  int64_t multiply_accumulates = 0;           // Only operators with weights count them.
  // What it costs, in about as many of those, that its tables aren't kept.
  int64_t cost_without_tables = 0;

  // ---- Checking. ----

  // Each % in `format` stands for the next argument.
  template <class... Arguments>
  TARN_INLINE Status fail(Code code, const char* format, const Arguments&... arguments) {
    why.add(format, arguments...);
    return {code, ""};
  }

  // For the output or a partial result, before anything is worked out from its shape.
  Status require_fit(const Shape& shape, Type type);

  // Checks the inferred shape against the stored one, and adopts it.
  Status set_output_shape(const Shape& shape);

  Status require_output_type(Type type);

  // Gives the tensor's one scale and zero point. `must_have_scale` refuses quantised types that
  // lack them.
  Status read_quantization(const StoredTensor& tensor, bool must_have_scale, Quantization* result);

  Status read_activation(int32_t field, Activation* activation);
  Status read_padding(int32_t field, Padding* padding);

  // Unless `keep_packed`, a packed tensor gets a step that unpacks it, and a variable a snapshot.
  Status read_input(int32_t index, Tensor* tensor, bool keep_packed = false);
  // To pass on to a subgraph. It stays packed, but a variable gets its snapshot.
  Status read_handle_or_input(int32_t index, Tensor* tensor);
  void unpack(Tensor* tensor) { graph.unpack(tensor); }

  // Messages call the tensor by its `role`. All but the first take int32 or int64.
  Status require_known(const Tensor& tensor, const char* role);
  Status require_known_integers(const Tensor& tensor, const char* role);
  Status read_integers(const Tensor& tensor, const char* role, Integers* integers);
  Status read_shape(const Tensor& tensor, const char* role, Shape* shape);
  Status read_axis(const Tensor& tensor, int32_t rank, int32_t* axis);
  // Counts a negative axis from the end.
  Status resolve_axis(int32_t stored_axis, int32_t rank, int32_t* axis);

  // Only rows stream, and converters make a signal's time the width of an image that is one row
  // high. Where memory comes first, these turn such a shape or window upright. No element moves.
  bool stands_upright(const Shape& shape) const {
    return TARN_STREAMING && !budget.is_for_speed && shape.rank == 4 && shape[0] == 1 &&
           shape[1] == 1;
  }
  Extent extent_of(const Shape& shape) const {
    return stands_upright(shape) ? Extent{shape[2], 1, shape[3]} : tarn::extent_of(shape);
  }
  void stand_upright(Window& window) const {
    if (window.y.taps == 1 && stands_upright(inputs[0].shape)) swap(window.y, window.x);
  }

  // For a pool or reduction: on a device, within two rows of the input.
  int32_t scratch_for_rows() const;

  // ---- Constants that parameters refer to: see GraphBuilder. ----

  int32_t keep_constant(const uint8_t* data, int32_t bytes) const {
    return graph.keep_constant(data, bytes);
  }
  int32_t offset_for_tables(const uint8_t* data) const { return graph.offset_for_tables(data); }
  bool is_ahead_of_time() const { return graph.ahead_of_time() != nullptr; }
  // Gives a tensor elements that lie in AheadOfTime::room_for_constant.
  void set_constant(Tensor* tensor, const uint8_t* data) const {
    tensor->data = tensor->values = data;
    tensor->source = Source::constant(static_cast<int32_t>(data - model));
  }
  // Always true on a device, where flash isn't the compiler's to spend.
  bool may_spend_flash(FlashRequest::Use use, int64_t bytes, int64_t cycles) const {
    return !is_ahead_of_time() ||
           graph.ahead_of_time()->grants({graph.operator_index, use, bytes, cycles});
  }

  // ---- Emitting. The last step writes the output. With none, the output is the first input. ----

  template <class Params>
  Params& emit(const Kernel& kernel, const Tensor& first, const Tensor& second) {
    static_assert(sizeof(Params) <= kMaxParamsBytes && __is_trivially_copyable(Params));
    return *static_cast<Params*>(begin_step(&kernel, sizeof(Params), first, second)) = Params{};
  }

  template <class Params>
  Params& emit(const Kernel& kernel, int32_t first = 0, int32_t second = 1) {
    return emit<Params>(kernel, inputs[first], inputs[second]);
  }

  // These add to the emitted step.
  void read_only_for_tables(int32_t input) { operands_[input].is_only_for_tables = true; }
  void set_third_input(const Tensor& tensor) { operands_[2] = Operand(tensor); }
  // For a kernel that takes addresses. The array must last until the step is finished.
  void set_inputs(const Operand* operands) { step_.inputs = operands; }
  // One pointer, or the kernel's struct of them.
  template <class MicroKernels>
  void set_micro_kernels(const MicroKernels& micro_kernels) {
    static_assert(kBytes<MicroKernels> <= kMaxMicroKernels * kBytes<void*>);
    store(reinterpret_cast<uint8_t*>(step_.micro_kernels), 0, micro_kernels);
    step_.micro_kernel_count = kBytes<MicroKernels> / kBytes<void*>;
  }
  void set_table_filler(const TableFiller& filler, const void* micro_kernel = nullptr) {
    step_.table_filler = &filler;
    step_.fillers_micro_kernel = micro_kernel;
  }

  // The output is this tensor, under the output's shape.
  void emit_alias(const Tensor& tensor) { begin_step(nullptr, 0, tensor, tensor); }

  // The output's values are known now. Returns the room for them, or null to stop.
  uint8_t* emit_folded();

  // Drops the unused end of the emitted parameters.
  void keep_params_bytes(int32_t bytes) { step_.params_bytes = bytes; }

  // Ends the emitted step, so that later ones can read `result`. The caller has set its type and
  // shape. It may be one of the step's own inputs.
  Status finish_step(Tensor* result);

  // Makes the current output one more output of the step that was finished last.
  void emit_further_output();

  // Ends the current output, and puts the next in its place.
  Status next_output();
  // Any output that is yet to be written, as the file has it.
  Status peek_output(int32_t index, Tensor* tensor);

  // ---- For the importer, and for operators that have kOwnOperands. ----

  Status read_output() { return peek_output(output_index_, &output); }
  Status finish_output();

 private:
  void* begin_step(const Kernel* kernel, int32_t params_bytes, const Tensor& first,
                   const Tensor& second);
  bool can_fold(const Tensor& result) const;
  Status assign_output();

  NewStep step_;
  Operand operands_[kMaxInputViews];
  int32_t output_index_ = 0;
  bool shape_changed_ = false;
  bool folds_;
};

struct Operator {
  static constexpr uint8_t kAny = 255;  // As `most_inputs`.
  // Its inputs may still be packed. For other operators, a step unpacks them first.
  static constexpr uint8_t kReadsPacked = 1;
  static constexpr uint8_t kSeveralOutputs = 2;
  // Its prepare function reads its inputs and defines its outputs. If several, they may be none.
  static constexpr uint8_t kOwnOperands = 4;
  static constexpr uint8_t kNoOutput = 8;
  // It has an int8 form, which also serves for uint8: see unsigned_bytes.h.
  static constexpr uint8_t kTakesUint8 = 16;

  Builtin code;
  uint8_t options_type;  // The format's number for its options table. 0 if it reads none.
  bool needs_options;    // If not, an absent table means the defaults.
  uint8_t fewest_inputs;
  uint8_t most_inputs;
  Status (*prepare)(Operation&);
  uint8_t traits = 0;
};

// Null if this build lacks the operator.
const Operator* find_operator(int32_t code);

// Whether a build that keeps every operator has this one.
bool is_implemented(int32_t code);

}  // namespace tarn
