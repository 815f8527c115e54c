// What an operator sees when a model loads. It checks its tensors and options, infers its output's
// shape, and emits a kernel with plain parameters. Nothing of it remains at run time.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/kernel.h"
#include "tarn/model/model.h"

namespace tarn {

constexpr int32_t kMaxOperatorInputs = 3;
constexpr int32_t kMaxParamsBytes = 288;

// What the plan allows an operator to spend on speed.
struct Allowance {
  int32_t scratch_bytes;
  bool pack_weights;
  bool roomy;  // If not, scratch also keeps in proportion to the tensors.
};

class Operation {
 public:
  Operation(const Backend& backend, Allowance allowed, const uint8_t* model_data,
            uint8_t* params_slot, Text& why)
      : chooser(backend), allowance(allowed), model(model_data), params_(params_slot), why_(why) {}

  StoredTensor inputs[kMaxOperatorInputs];  // With their inferred shapes.
  int32_t input_count = 0;
  StoredTensor output;
  Table options;
  Chooser chooser;
  Allowance allowance;
  const uint8_t* model;

  // Each % in `format` stands for the next argument.
  template <class... Arguments>
  TARN_INLINE Status fail(Code code, const char* format, const Arguments&... arguments) {
    why_.add(format, arguments...);
    return {code, ""};
  }

  // Checks the inferred shape against the stored one, and adopts it.
  Status set_output_shape(const Shape& shape);

  Status require_output_type(Type type);

  // Gives the tensor's one scale and zero point. `must_have_scale` refuses quantised types that
  // lack them.
  Status read_quantization(const StoredTensor& tensor, bool must_have_scale, Quantization* result);

  // For a pool or reduction: on a device, within two rows of the input.
  int32_t scratch_for_rows() const;

  Status read_activation(int32_t field, Activation* activation);
  Status read_padding(int32_t field, Padding* padding);

  // Makes this operator a step. The kernel's inputs are the operator's inputs `first` and `second`.
  template <class Params>
  Params& emit(const Kernel& kernel, int32_t first = 0, int32_t second = 1) {
    static_assert(sizeof(Params) <= kMaxParamsBytes && __is_trivially_copyable(Params));
    emitted = {&kernel, sizeof(Params), {first, second}};
    return *reinterpret_cast<Params*>(params_) = Params{};
  }

  // With no kernel, the output is the first input under another shape.
  struct {
    const Kernel* kernel = nullptr;
    int32_t params_bytes = 0;
    int32_t inputs[kMaxKernelInputs] = {};
  } emitted;

 private:
  uint8_t* params_;
  Text& why_;
};

struct Operator {
  Builtin code;
  uint8_t options_type;  // The format's number for its options table.
  bool needs_options;    // If not, an absent table means the defaults.
  uint8_t fewest_inputs;
  uint8_t most_inputs;
  Status (*prepare)(Operation&);
};

// Null if Tarn lacks the operator.
const Operator* find_operator(int32_t code);

}  // namespace tarn
