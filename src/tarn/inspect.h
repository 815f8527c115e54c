// What loading a model would decide, without an arena of that size. `tarn inspect` prints it.
#pragma once

#include "tarn/interpreter.h"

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
  const char* backend = "";  // Where its main loop comes from. Empty if it computes nothing.
  const char* reason = "";   // Why the chosen back end doesn't provide that loop, if it doesn't.
};

// One tensor that an operator reads or writes. Its inputs and outputs come just before its report.
struct OperandReport {
  int32_t operator_index = 0;
  int32_t tensor_index = 0;
  TensorInfo tensor;  // float16 and int4 weights show as float32 and int8, with their stored bytes.
  bool is_output = false;
  bool is_constant = false;  // It lies in the model, or was worked out at load.
  bool is_packed = false;    // It is float16 or int4.
};

enum class Schedule : uint8_t {
  kLayer,
  kRows,
  kTiles,
  kNoTileFits,  // It would be tiled, but the fast memory is too small. It runs as a layer.
};

// Where one step's memory goes. An operator has none if it computes nothing, and may have several.
struct StepReport {
  int32_t operator_index = 0;  // -1 for a row-fed input.
  Schedule schedule = Schedule::kLayer;
  int32_t run = 0;           // Steps that go row by row together have the same number.
  int32_t ring_rows = 0;     // 0 if its output is held whole.
  bool accumulates = false;  // It takes its input's rows as they arrive.
  bool overwrites_input = false;
  bool output_is_fast = false;
  size_t output_bytes = 0;  // Held at a time.
  size_t live_bytes = 0;    // Of all the arena's buffers that are in use while it runs.
  int32_t tile[4] = {};     // Rows, columns, channels and terms.
  uint64_t bytes_moved = 0;
};

struct ModelReport {
  size_t arena_bytes = 0;       // The three below, and room to align and to plan.
  size_t record_bytes = 0;      // Steps and their parameters.
  size_t table_bytes = 0;       // Per-channel tables and repacked weights, where they are kept.
  size_t buffer_bytes = 0;      // Tensors, scratch, and tables that aren't kept.
  size_t activation_bytes = 0;  // The tensors' part of the arena, at its most.
  // If the workspace was too small: a size that will do.
  size_t workspace_bytes = 0;
};

// Any of these may be null.
struct Inspector {
  void (*on_input)(void* context, const TensorInfo& tensor) = nullptr;
  void (*on_output)(void* context, const TensorInfo& tensor) = nullptr;
  void (*on_operator)(void* context, const OperatorReport& report) = nullptr;
  void (*on_step)(void* context, const StepReport& report) = nullptr;
  void* context = nullptr;
  void (*on_operand)(void* context, const OperandReport& report) = nullptr;
};

// Plans the model as Interpreter::load would in an arena of `budget` bytes. The workspace, of at
// least 128 bytes, holds the plan and any message. Fast banks need only their sizes.
Status inspect(const void* model, size_t model_bytes, Memory workspace, size_t budget,
               const Options& options, ModelReport* report, const Inspector& inspector = {});

}  // namespace tarn
