// Training can leave a channel whose weights are too small ever to move its output. Ahead of time,
// the compiler proves that from the range of its sums, and leaves its products out.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/convolution/requantization.h"

namespace tarn::ops {

// For a convolution whose weights and bias are its second and third inputs.
class ConstantChannels {
 public:
  // If enough channels are constant, it takes them out of the operator's weights, bias and output,
  // and the layer must be prepared again.
  bool remove(Operation& op, AheadOfTime& host, const Requantization& requantization);

  // Ends the emitted step, and emits one that gives the whole output.
  Status insert(Operation& op) const;

 private:
  Shape whole_;
  const uint8_t* table_ = nullptr;
};

}  // namespace tarn::ops
