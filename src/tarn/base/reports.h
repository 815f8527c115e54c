// What tarn::inspect reports, and to whom.
#pragma once

#include "tarn/base/tensor.h"

namespace tarn {

// How one operator runs.
struct OperatorReport {
  int32_t index = 0;
  const char* name = "";
  int32_t code = 0;   // The format's builtin code.
  TensorInfo output;  // The first.
  uint64_t multiply_accumulates = 0;
  bool folded = false;       // It is shape arithmetic, and was worked out at load.
  const char* method = "";   // Such as "separable".
  const char* backend = "";  // Where its main micro-kernel is from. Empty if it computes nothing.
  const char* reason = "";   // Why that isn't the chosen back end, if it isn't.
  // Operators are numbered straight through the subgraph that runs, then through the others.
  int32_t subgraph = 0;
  int32_t calls[2] = {-1, -1};  // The subgraphs that it calls, in the order of its options.
};

struct ModelReport {
  size_t arena_bytes = 0;
  size_t activation_bytes = 0;  // The tensors' part of the arena, at its most.
  // If the workspace was too small: a size that will do.
  size_t workspace_bytes = 0;
  size_t state_bytes = 0;  // The part of the arena that one inference leaves for the next.
};

// Any of these may be null.
struct Inspector {
  void (*on_input)(void* context, const TensorInfo& tensor) = nullptr;
  void (*on_output)(void* context, const TensorInfo& tensor) = nullptr;
  void (*on_operator)(void* context, const OperatorReport& report) = nullptr;
  void* context = nullptr;
};

}  // namespace tarn
