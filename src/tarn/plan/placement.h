// Lays buffers out in one memory. It knows only sizes and lifetimes.
#pragma once

#include "tarn/plan/program.h"

namespace tarn {

struct Buffer {
  static constexpr int32_t kUnplaced = -1;

  int32_t bytes = 0;  // A multiple of the alignment. Empty buffers are never placed.
  // The steps between which it is in use. A tensor that must outlive an inference spans them all.
  int32_t first = 0;
  int32_t last = 0;
  // It may lie over this buffer, which it outlasts, if it starts at least `lead` bytes earlier.
  int32_t overwrites = -1;
  int32_t lead = 0;

  int32_t offset = kUnplaced;
  Space space = Space::kArena;

  // The placer's own.
  int32_t rank = 0;
  int32_t next = 0;
};

// Places in `space` the unplaced buffers that fit below `capacity`, and returns the bytes used.
// Buffers come in the order of their first steps, or nearly. Time is linear in their number.
int32_t place_buffers(Span<Buffer> buffers, Space space, int32_t capacity);

// Takes every buffer in `space` out again.
void unplace_buffers(Span<Buffer> buffers, Space space);

bool all_placed(Span<Buffer> buffers);

}  // namespace tarn
