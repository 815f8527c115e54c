// Lays buffers out in one memory. It knows only sizes and lifetimes.
#pragma once

#include "tarn/runtime/program.h"

namespace tarn {

// Only the pieces of a concatenation are tied.
constexpr bool kTiesBuffers = has_operator(Builtin::kConcatenation, Builtin::kPack);

// A model of many small operators needs more room for these than for its tensors, so they are
// tight.
struct Buffer {
  static constexpr int32_t kUnplaced = -1;
  static constexpr int32_t kMaxLead = (1 << 27) - 1;

  Buffer(int32_t size, Index from, Index until)
      : bytes(size), first(from), last(until), lead(0), is_tied(false), space(Space::kArena) {}

  // It may lie over this buffer, which it outlasts, if it starts `lead` bytes earlier. Or -1.
  TARN_INLINE int32_t overwrites() const { return kTiesBuffers && is_tied ? -1 : partner; }

  int32_t bytes;  // A multiple of the alignment. Empty buffers are never placed.
  // The times between which it is in use. A tensor that must outlive an inference spans them all.
  Index first;
  Index last;
  int32_t offset = kUnplaced;  // While it places them, the placer keeps negative ranks here.

  // Tied buffers are placed together, each `lead` bytes from a common start, and may overlap each
  // other. Their partners form a ring.
  uint32_t lead : 27;
  bool is_tied : 1;
  Space space : 4;
  int16_t partner = -1;

  int16_t next = 0;  // The placer's own.
};
static_assert(sizeof(Buffer) == 20, "a host states the room that a device takes to plan");

// Places in `space` the unplaced buffers that fit below `capacity`, and returns the bytes used.
// Buffers come in the order of their first times, or nearly. Time is linear in their number.
int32_t place_buffers(Span<Buffer> buffers, Space space, int32_t capacity);

// Takes every buffer in `space` out again.
void unplace_buffers(Span<Buffer> buffers, Space space);

bool all_placed(Span<Buffer> buffers);

}  // namespace tarn
