// A model that was compiled ahead of time. `tarn export --compiled` writes one as constant data,
// with its own copy of the runtime, so nothing here is promised to stay from release to release.
#pragma once

#include "tarn/interpreter.h"
#include "tarn/runtime/instance.h"

namespace tarn {

// The memory that a program was planned for.
struct MemoryNeeds {
  int32_t constant_bytes = 0;
  int32_t persistent_bytes = 0;  // At a multiple of 8.
  int32_t arena_bytes = 0;       // At any address: this includes room to align it.
  int32_t arena_alignment = 0;
  int32_t bank_bytes[kMaxFastBanks] = {};
  uint32_t cache_line_bytes = 0;
  int32_t worker_count = 1;  // 1 unless some step is split.
};

struct CompiledModel {
  const uint8_t* program;  // At a multiple of 8.
  const uint8_t* constants;
  Dispatch dispatch;
  Schedules schedules;
  MemoryNeeds needs;
  // lend_workers, if some step is split. Other models don't link it.
  Status (*lend)(Instance& instance, const Workers* workers, int32_t planned_count) = nullptr;

  // `persistent` is this model's alone while it is loaded. The arena holds nothing between
  // inferences but inputs and outputs, so other models may use it in turn. Of the options, only the
  // fast banks, the copy engine and the workers matter: the rest was settled when it was compiled.
  Status load(Interpreter& interpreter, Memory persistent, Memory arena,
              const Options& options) const;
};

}  // namespace tarn
