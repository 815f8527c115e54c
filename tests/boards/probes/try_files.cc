// Gives files to the board's own loader, with no host to look at them first. It reads "job", in
// which each file follows its size. For each it prints one line: the code of the load, the deepest
// stack, and then a checksum of the outputs in each way of running it, or else the message.
#include "common/console.h"
#include "common/measure.h"
#include "job.h"
#include "tarn/base/basics.h"
#include "tarn/interpreter.h"

namespace tarn::board {
namespace {

constexpr size_t kMaxArenaBytes = 6 << 20;
constexpr size_t kFenceBytes = 64;
constexpr uint8_t kFence = 0xB7;

class Trial {
 public:
  // Both lie at odd addresses.
  Trial(const uint8_t* model, size_t bytes, uint8_t* arena)
      : model_(model), bytes_(bytes), arena_(arena) {}

  void run() {
    const Status status = load({}, kMaxArenaBytes);
    if (!status.ok()) {
      return print_line("% % %", static_cast<int>(status.code()), stack_bytes_, status.message());
    }
    const uint32_t speed = checksum({Plan::kSpeed});
    const uint32_t memory = checksum({Plan::kMemory});
    const uint32_t portable = checksum({Plan::kSpeed, &portable_backend()});
    print_line("0 % % % %", stack_bytes_, speed, memory, portable);
  }

 private:
  template <class Work>
  Status measured(Work work) {
    Status status;
    stack_bytes_ = max(stack_bytes_, measure([&] { status = work(); }).stack_bytes);
    return status;
  }

  Status load(const Options& options, size_t arena_bytes) {
    return measured(
        [&] { return interpreter_.load(model_, bytes_, arena_, arena_bytes, options); });
  }

  // 0 if it is too large for this way, or refuses its inputs.
  uint32_t checksum(const Options& options) {
    if (!load(options, kMaxArenaBytes).ok()) return 0;
    const size_t arena_bytes = interpreter_.arena_bytes();
    memset(arena_, ++filling_, arena_bytes);
    memset(arena_ + arena_bytes, kFence, kFenceBytes);
    if (!load(options, arena_bytes).ok()) fail("the stated arena is too small");
    fill_inputs(interpreter_, Floats::kAnyBits);
    const Status status = measured([&] { return interpreter_.invoke(); });
    for (size_t i = 0; i < kFenceBytes; ++i) {
      if (arena_[arena_bytes + i] != kFence) fail("a write past the arena");
    }
    return status.ok() ? checksum_of_outputs(interpreter_) : 0;
  }

  const uint8_t* model_;
  size_t bytes_;
  uint8_t* arena_;
  Interpreter interpreter_;
  uint64_t stack_bytes_ = 0;
  uint8_t filling_ = 0;
};

}  // namespace

int firmware_main() {
  const Memory memory = free_memory();
  uint8_t* const arena = static_cast<uint8_t*>(memory.data) + 1;
  uint8_t* const model = arena + kMaxArenaBytes + kFenceBytes;
  for_each_file({model, memory.bytes / 2},
                [&](uint32_t bytes) { Trial(model, bytes, arena).run(); });
  return 0;
}

}  // namespace tarn::board
