// Interpreter::load: compiles the model into the arena. Firmware that calls it links the compiler.
#include "tarn/api/load.h"

namespace tarn {

Status Interpreter::load(const void* model, size_t model_bytes, void* arena, size_t arena_bytes,
                         const Options& options) {
  return compile_and_load(whole_repertoire(options), {const_cast<void*>(model), model_bytes},
                          {arena, arena_bytes}, options);
}

}  // namespace tarn
