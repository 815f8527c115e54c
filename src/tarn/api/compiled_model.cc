#include "tarn/api/compiled_model.h"

#include "tarn/base/text.h"
#include "tarn/runtime/fast_memory.h"

namespace tarn {
namespace {

Status open_banks(const MemoryNeeds& needs, Options options, FastMemory* fast) {
  options.cache_line_bytes = needs.cache_line_bytes;
  TARN_TRY(check_fast_memory(options));
  declare_fast_memory(options, needs.arena_alignment, fast);
  for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
    if (fast->bank_bytes[bank] >= needs.bank_bytes[bank]) continue;
    return {Code::kInvalidArgument,
            "a fast bank is smaller than the one that the model was compiled for, or misaligned"};
  }
  return {};
}

}  // namespace

Status CompiledModel::load(Interpreter& interpreter, Memory persistent, Memory arena,
                           const Options& options) const {
  TARN_TRY(interpreter.unload());
  if (persistent.data == nullptr || (arena.data == nullptr && arena.bytes > 0)) {
    return {Code::kInvalidArgument, "the arena pointer is null"};
  }
  TARN_ASSERT(reinterpret_cast<uintptr_t>(persistent.data) % alignof(Instance) == 0);
  const size_t persistent_bytes = needs.persistent_bytes;
  const size_t arena_bytes = needs.arena_bytes;
  if (persistent.bytes < persistent_bytes || arena.bytes < arena_bytes) {
    interpreter.arena_bytes_ = persistent_bytes + arena_bytes;
    Text message(interpreter.message_, sizeof interpreter.message_);
    message.add("the arena is too small: it has % bytes, and the compiled model needs %",
                persistent.bytes + arena.bytes, interpreter.arena_bytes_);
    return {Code::kArenaTooSmall, message.c_str()};
  }
  interpreter.memories_[0] = {const_cast<uint8_t*>(constants),
                              static_cast<size_t>(needs.constant_bytes)};
  interpreter.memories_[1] = {persistent.data, persistent_bytes};
  interpreter.memories_[2] = {arena.data, arena_bytes};
  TARN_TRY(interpreter.check_memories(options));

  Instance& instance = *static_cast<Instance*>(persistent.data) = {
      reinterpret_cast<const Program*>(program), dispatch, &schedules, constants,
      align_up(arena.data, needs.arena_alignment)};
  instance.unbind_all();
  if (FastMemory* const fast = instance.fast_memory()) TARN_TRY(open_banks(needs, options, fast));
  if (lend != nullptr) TARN_TRY(lend(instance, options.workers, needs.worker_count));
  interpreter.arena_bytes_ = persistent_bytes + arena_bytes;
  return interpreter.start(instance);
}

}  // namespace tarn
