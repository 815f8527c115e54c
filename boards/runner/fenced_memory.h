// Hands out the board's spare memory, with a fence of known bytes around each piece.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/base/options.h"

namespace tarn::board {

class FencedMemory {
 public:
  // What pieces of these many bytes use up.
  static constexpr uint64_t room_for(uint64_t bytes) {
    return round_up<uint64_t>(bytes, kAlignment) + 2 * kFenceBytes;
  }

  explicit FencedMemory(Memory memory) : next_(static_cast<uint8_t*>(memory.data)) {}

  // A 16-byte aligned piece. The caller has checked that there is room.
  uint8_t* take(size_t bytes, const char* name);

  void skip(size_t bytes) { next_ += bytes & ~(kAlignment - 1); }

  // Ends the program if something wrote just outside a piece.
  void check_fences() const;

 private:
  static constexpr size_t kAlignment = 16;
  static constexpr size_t kFenceBytes = 64;

  struct Piece {
    const uint8_t* data;
    size_t bytes;
    const char* name;
  };

  uint8_t* next_;
  // The model, the inputs, the outputs, the arena, the profile and the banks.
  Piece pieces_[5 + kMaxFastBanks] = {};
  int32_t count_ = 0;
};

}  // namespace tarn::board
