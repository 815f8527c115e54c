// Emits a step whose kernel takes whole tensors: see kernels/core/whole_tensors.h. An operator
// lists the step's inputs, then the variables that it updates, then its outputs.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/core/whole_tensors.h"

namespace tarn::ops {

class WholeTensorStep {
 public:
  static constexpr int32_t kMaxOperands = 16;
  static constexpr int32_t kMaxOutputs = 4;

  explicit WholeTensorStep(Operation& op) : op_(op) {}

  // A packed tensor is given to the kernel as it is stored.
  void reads(const Tensor& tensor);
  void updates(const Tensor& variable);
  // Gives the operator one more variable of its own, which starts as zeros.
  Status keeps(Type type, const Shape& shape);
  // For each of the operator's outputs from the current one on. `shape` must outlast this object.
  void writes(Type type, const Shape& shape);

  // An output that the file stores as a scalar then takes the shape that it is given.
  void allow_missing_shapes() { allows_missing_shapes_ = true; }

  // Afterwards the operator may set micro-kernels and a table filler, and must then call `finish`.
  template <class Own>
  void emit(const Kernel& kernel, const Own& own, int64_t scratch_bytes = 0,
            int32_t table_bytes = 0) {
    using Params = Parameters<Own>;
    static_assert(sizeof(Own) % 4 == 0);
    Params& params = op_.emit<Params>(kernel);
    params.own = own;
    header_.own_bytes = sizeof own;
    header_.table_bytes = table_bytes;
    scratch_bytes_ = scratch_bytes;
    complete(&params.header, params.operand_bytes);
  }

  // Leaves the last output as the current one, still to be defined.
  Status finish(const char* method);

 private:
  template <class Own>
  struct Parameters {
    WholeTensorHeader header;
    Own own;
    int32_t operand_bytes[kMaxOperands];
  };
  struct Output {
    Type type;
    const Shape* shape;
  };

  void complete(WholeTensorHeader* header, int32_t* operand_bytes);

  Operation& op_;
  WholeTensorHeader header_;
  int64_t scratch_bytes_ = 0;
  bool allows_missing_shapes_ = false;
  Operand inputs_[kMaxOperands];
  int32_t input_bytes_[kMaxOperands] = {};
  Output outputs_[kMaxOutputs] = {};
};

}  // namespace tarn::ops
