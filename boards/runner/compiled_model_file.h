// How the tarn command hands the runner a compiled model, so that no model needs a firmware of its
// own. Exported firmware has a constant dispatch table. Here each entry comes as a Symbol, which
// the runner looks up.
//
//   CompiledModelHeader | symbols | room for the dispatch table | program | constants
#pragma once

#include "tarn/api/compiled_model.h"
#include "tarn/backends/backend_table.h"

namespace tarn::board {

// Offsets are from the header.
struct CompiledModelHeader {
  MemoryNeeds needs;
  int32_t symbol_count;
  int32_t dispatch_offset;
  int32_t program_offset;
  int32_t constants_offset;
};

struct Symbol {
  // In the order of aot::Meaning.
  enum class Kind : int32_t {
    kNull,
    kKernel,
    kFold,
    kMap,
    kSearch,
    kBinary,
    kMatmul,
    kDepthwise,
    kUnary,
    kSignal
  };

  Kind kind;
  // A kernel's int32 place in TARN_EACH_KERNEL, or what a back end is to be asked for.
  uint8_t request[sizeof(MatmulKind)];
};

// Fills in the file's dispatch table, with micro-kernels from `backend`.
Status link_compiled_model(uint8_t* file, const Backend& backend, CompiledModel* model);

}  // namespace tarn::board
