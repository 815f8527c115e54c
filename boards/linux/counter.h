// How a program under qemu-user reads its instruction count: 8 bytes from this file descriptor,
// which plugins/counter.cc fills just in time.
#pragma once

namespace tarn::board {

constexpr int kCounterFile = 100;

}  // namespace tarn::board
