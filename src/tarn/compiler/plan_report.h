// What tarn::inspect tells, and the plan's details too. They are for the tarn command, and change
// with the planner.
#pragma once

#include "tarn/base/reports.h"

namespace tarn {

struct Instance;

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
  int32_t group = 0;             // Steps that go row by row together have the same number.
  int32_t line_buffer_rows = 0;  // 0 if its output is held whole.
  bool accumulates = false;      // It takes its input's rows as they arrive.
  bool overwrites_input = false;
  bool output_is_fast = false;
  size_t output_bytes = 0;  // Held at a time.
  size_t live_bytes = 0;    // Of all the arena's buffers that are in use while it runs.
  int32_t tile[4] = {};     // Rows, columns, channels and reduction extent.
  uint64_t bytes_moved = 0;
  int32_t ring_rows = 0;  // If it appends to a ring.
  int32_t parts = 1;      // How many workers share each piece of its work.
  int32_t split_axis = 0;

  const char* split_by() const {
    return split_axis == 0 ? "rows" : split_axis == 1 ? "columns" : "channels";
  }
};

// The arena is these three, the state, and room to align and to plan.
struct PlanReport : ModelReport {
  size_t record_bytes = 0;  // The instance, and unless it lies in flash, the program.
  size_t table_bytes = 0;   // Per-channel tables and repacked weights, where they are kept.
  size_t buffer_bytes = 0;  // Tensors, scratch, and tables that aren't kept.
  size_t program_bytes = 0;
  int32_t dispatch_entries = 0;
  int32_t alignment = 0;  // Of the buffers.
};

struct PlanInspector : Inspector {
  void (*on_operand)(void* context, const OperandReport& report) = nullptr;
  void (*on_step)(void* context, const StepReport& report) = nullptr;
  // Last of all. The instance has no arena and no tables, and lasts only for the call.
  void (*on_program)(void* context, Instance& instance, const PlanReport& report) = nullptr;
};

}  // namespace tarn
