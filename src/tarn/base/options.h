// What the caller can ask of loading. Part of the public API, through tarn/interpreter.h.
#pragma once

#include "tarn/base/tensor.h"

namespace tarn {

struct Backend;
struct CustomOperator;
struct NamedOperator;
struct Workers;

// Operators from tarn/operators.h, for Interpreter::load_using.
struct OperatorList {
  constexpr OperatorList() = default;
  constexpr OperatorList(const NamedOperator* const* first, size_t how_many)
      : operators(first), count(how_many) {}
  template <size_t kCount>
  constexpr OperatorList(const NamedOperator* const (&array)[kCount])
      : OperatorList(array, kCount) {}

  const NamedOperator* const* operators = nullptr;
  size_t count = 0;
};

enum class Plan : uint8_t {
  kFastestThatFits,  // The arena's size is the budget.
  kSpeed,            // The least time. On a host, weights are repacked into the arena.
  kMemory,           // The smallest arena: rows stream through line buffers.
};

constexpr int32_t kMaxFastBanks = 4;

// For each byte, at 240 MHz, from a serial PSRAM that gives 40 MB/s.
constexpr uint32_t kPsramCycles = 6;

// `count` pieces of `bytes` each. Neighbouring pieces start a stride apart.
struct Copy {
  void* to;
  const void* from;
  size_t bytes;
  size_t count;
  size_t to_stride;
  size_t from_stride;
};

// Moves tiles to and from fast memory, usually by DMA. docs/memory.md gives the contract.
struct CopyEngine {
  // Begins a copy, and may return before it is done. False is a failure. Null: memcpy.
  bool (*start)(void* context, const Copy& copy) = nullptr;
  // Returns when every started copy has ended. False if one of them failed.
  bool (*wait)(void* context) = nullptr;
  void* context = nullptr;
};

struct Options {
  Plan plan = Plan::kFastestThatFits;
  const Backend* backend = nullptr;  // Null: the fastest.

  // The first input arrives row by row, through Callbacks::feed_row, and is never held whole
  // unless the model needs that.
  bool row_fed = false;
  // The caller keeps these tensors, so the arena has no room for them: see Interpreter::bind_input.
  bool bind_inputs = false;
  bool bind_outputs = false;

  // Banks of fast local memory. Unused entries have no bytes.
  Memory fast_memory[kMaxFastBanks] = {};
  CopyEngine copy_engine = {};
  // The data cache's line size, a power of two. Copies in flight share no line. 0: no cache.
  uint32_t cache_line_bytes = 0;

  // Operators of the caller's own, which must outlive the loaded model: see tarn/custom_operator.h.
  const CustomOperator* operators = nullptr;
  size_t operator_count = 0;

  // Indices of the model's tensors that become outputs too, after its own.
  const int32_t* extra_outputs = nullptr;
  size_t extra_output_count = 0;

  // The name of the signature to run. Null: the model's first subgraph.
  const char* signature = nullptr;

  // Shapes for the first inputs, in place of those that the model stores: for a free batch, height,
  // width or time axis. Each has its input's rank, or none to keep the stored shape.
  const Shape* input_shapes = nullptr;
  size_t input_shape_count = 0;

  // How many cycles longer a byte takes outside the fast banks than in them. A layer goes through a
  // bank in tiles only if that saves more than the tiles cost.
  uint32_t slow_memory_cycles = kPsramCycles;

  // More cores: see tarn/workers.h. Only their context need outlive the load.
  const Workers* workers = nullptr;
};

// What one inference may call. Returning false ends it with Code::kCancelled.
struct Callbacks {
  // Called before every layer, row, tile and turn of a loop: feed a watchdog here.
  bool (*keep_going)(void* context) = nullptr;
  // With Options::row_fed: writes row `row` of the first input to `to`. Every row is asked for
  // once, in order. A row of a [batch, height, width, channels] input is width * channels elements,
  // and a row of an input of lower rank is its last dimension.
  bool (*feed_row)(void* context, int32_t row, void* to, size_t bytes) = nullptr;
  // For profiling: the work from now until the next call is this operator's, or -1 for feeding
  // rows.
  void (*on_operator)(void* context, int32_t operator_index) = nullptr;
  void* context = nullptr;
  // The inference is cancelled if its loops together take more turns than this. 0: no limit.
  uint32_t max_iterations = 0;
};

}  // namespace tarn
