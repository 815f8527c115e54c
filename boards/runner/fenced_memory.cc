#include "runner/fenced_memory.h"

#include "common/console.h"

namespace tarn::board {
namespace {

constexpr uint8_t kFence = 0xB7;

}  // namespace

uint8_t* FencedMemory::take(size_t bytes, const char* name) {
  uint8_t* const data = next_ + kFenceBytes;
  memset(next_, kFence, kFenceBytes);
  memset(data + bytes, kFence, kFenceBytes);
  next_ += room_for(bytes);
  pieces_[count_++] = {data, bytes, name};
  return data;
}

void FencedMemory::check_fences() const {
  for (const Piece& piece : Span<const Piece>{pieces_, count_}) {
    const uint8_t* const before = piece.data - kFenceBytes;
    const uint8_t* const after = piece.data + piece.bytes;
    for (size_t i = 0; i < kFenceBytes; ++i) {
      if (before[i] != kFence || after[i] != kFence) {
        fail("fault: a write outside %", piece.name);
      }
    }
  }
}

}  // namespace tarn::board
