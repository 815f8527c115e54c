// Where in its window each maximum lies, and putting pooled values back there. A position counts
// the window's cells row by row, padding included. It is an int32, or a float as MediaPipe has it.
#pragma once

#include "tarn/backends/backend_table.h"
#include "tarn/kernels/core/kernel.h"
#include "tarn/kernels/core/window.h"

namespace tarn {

inline Status check_indexed_window(const Window& window) {
  constexpr int32_t kMaxCells = 1 << 16;  // Floats hold these positions with MediaPipe's tenth.
  if (int64_t{window.y.taps} * window.x.taps <= kMaxCells) return {};
  return {Code::kUnsupported, "a window with indices may have at most 65,536 cells"};
}

inline constexpr Status kIndexOutsideWindow{Code::kInvalidInput,
                                            "an index to unpool is outside its window"};

struct PoolIndicesParams {
  Window window;
  int32_t channels = 0;
  Extent block;  // The outputs that the scratch serves at a time.
  uint8_t element_bytes = 0;
  bool as_floats = false;
  uint8_t unused[2] = {};

  // An output's window, and its winner.
  int32_t scratch_bytes_each() const {
    return window.y.max_inside() * window.x.max_inside() * element_bytes + kBytes<int32_t>;
  }
};

// The scratch passes its limit if one output needs that.
Status prepare_pool_indices(const Window& window, int32_t channels, Type type, bool as_floats,
                            int32_t scratch_limit, Chooser& chooser, PoolIndicesParams* params,
                            const SearchLoop** micro_kernel);

extern const Kernel kPoolIndicesKernel;

// Cells that no position names are zero. Where windows overlap, the last to name one wins.
struct UnpoolParams {
  Scatter y;
  Scatter x;
  int32_t batches = 0;
  int32_t channels = 0;
  int32_t zero = 0;         // As stored. Only elements of one or two bytes may have another than 0.
  bool has_floats = false;  // As its positions.
  uint8_t unused[3] = {};
};

extern const Kernel kUnpoolKernel;  // Reads the values, then the positions.

}  // namespace tarn
