// A program on one machine: its addresses, and all that changes as it runs.
//
// An Instance lies at the start of the persistent space. Its records have one size on every
// machine, so that a host can state a device's RAM to the byte:
//
//   Instance | a binding for each port | FastMemory | WorkerHook | ... | kept tables | variables |
//   calls
#pragma once

#include "tarn/runtime/program.h"
#include "tarn/workers.h"

namespace tarn {

struct Inference;

// How to run the stages that aren't plain layers. Firmware that is compiled ahead of time names
// only those that its program has, and so links no others.
struct Schedules {
  Status (*run_rows)(Inference& inference, const Stage& stage) = nullptr;
  Status (*run_step)(Inference& inference, const Stage& stage) = nullptr;  // kTiles and kSplit.
};

// If not, every stage that computes is a plain layer.
constexpr bool kHasSchedules = TARN_STREAMING + TARN_FAST_MEMORY + TARN_WORKERS > 0;

struct FastMemory {
  Pointer<uint8_t> banks[kMaxFastBanks];
  int32_t bank_bytes[kMaxFastBanks] = {};
  Pointer<bool(void*, const Copy&)> start_copy;
  Pointer<bool(void*)> wait_for_copies;
  Pointer<void> context;
  uint64_t bytes_moved = 0;
};

// What a program that was planned for workers keeps of them.
struct WorkerHook {
  Pointer<void(void*, Workers::Task, void*, int32_t)> run;
  Pointer<void> context;
};

// A whole layer's arguments, worked out ahead. Only hosts spend memory on these.
struct Call {
  Operands operands;
  Work work;
};
constexpr int32_t kCallBytes = 240;
static_assert(sizeof(Call) <= kCallBytes);

// Turns a program's DispatchIds into code. An entry is a Kernel or a TableFiller, and those after
// it are its micro-kernels, some of which may be null.
using Dispatch = const void* const*;
constexpr int32_t kDispatchEntryBytes = 8;  // What one takes in an arena, on every machine.

struct Instance {
  Pointer<const Program> program;
  Pointer<const void* const> dispatch;
  Pointer<const Schedules> schedules;
  Pointer<const uint8_t> constants;
  Pointer<uint8_t> arena;

  uint8_t* persistent(int32_t offset) { return reinterpret_cast<uint8_t*>(this) + offset; }

  // Only if the program binds its inputs or its outputs.
  Pointer<uint8_t>* bindings() { return reinterpret_cast<Pointer<uint8_t>*>(this + 1); }

  static int32_t binding_count(const Program& of) {
    return of.binds_inputs || of.binds_outputs ? of.input_count + of.output_count : 0;
  }
  void unbind_all() {
    for (int32_t port = 0; port < binding_count(*program); ++port) bindings()[port] = nullptr;
  }

  FastMemory* fast_memory() {
    if (!program->has_fast_memory()) return nullptr;
    return reinterpret_cast<FastMemory*>(persistent(program->fast_memory_offset));
  }
  // Only if the program was planned for workers.
  WorkerHook& worker_hook() {
    auto* const after_bindings = reinterpret_cast<uint8_t*>(bindings() + binding_count(*program));
    return *reinterpret_cast<WorkerHook*>(after_bindings +
                                          (program->has_fast_memory() ? sizeof(FastMemory) : 0));
  }
  Call* calls() { return reinterpret_cast<Call*>(persistent(program->calls_offset)); }

  // Null for a port that has yet to be bound.
  TARN_INLINE uint8_t* address(Space space, int32_t offset) {
    return __builtin_expect(space == Space::kArena, 1) ? arena + offset
                                                       : address_outside_arena(space, offset);
  }
  TARN_INLINE_FOR_SPEED uint8_t* address(Source source) {
    if (!source.is_value()) return const_cast<uint8_t*>(constants + source.constant_offset());
    if (__builtin_expect(source.is_view(), 0)) return address_of_view(source);
    const Value& value = program->values().data[source.index()];
    return address(value.space, value.offset);
  }

  const Kernel& kernel(const Step& step) const {
    return *static_cast<const Kernel*>(dispatch[step.kernel]);
  }
  Layout layout(const Step& step) const { return kernel(step).layout(program->at(step.params)); }
  Region footprint(const Step& step, int32_t input, const Work& work) const {
    return kernel(step).footprint(program->at(step.params), input, work);
  }

 private:
  TARN_NOINLINE uint8_t* address_of_view(Source source) {
    const Value& value = program->values().data[source.index()];
    return address(value.space, value.offset) + source.view_offset();
  }

  TARN_INLINE_FOR_SPEED uint8_t* address_outside_arena(Space space, int32_t offset) {
    if (space == Space::kPersistent) return persistent(offset);
    if (space == Space::kConstant) return const_cast<uint8_t*>(constants + offset);
    if (!TARN_FAST_MEMORY || space == Space::kBound) return bindings()[offset];
    const auto* const fast = reinterpret_cast<FastMemory*>(persistent(program->fast_memory_offset));
    return fast->banks[static_cast<int>(space) - static_cast<int>(Space::kBank)] + offset;
  }
};

}  // namespace tarn
