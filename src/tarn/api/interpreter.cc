// All that an Interpreter does but load. This file needs only the runtime.
#include "tarn/interpreter.h"

#include "tarn/base/bad_argument.h"
#include "tarn/base/text.h"
#include "tarn/runtime/executor.h"
#include "tarn/runtime/state.h"

namespace tarn {
namespace {

constexpr Status kBusy =
    bad_argument("the interpreter is in use: this call came from its own callback");
constexpr Status kBadIndex = bad_argument("the model has no input or output with this index");
constexpr Status kFedInput = bad_argument("this input is row-fed: give invoke a feed_row callback");

TARN_NOINLINE TensorInfo info_of(const Instance& instance, const Port& port) {
  const char* const name = port.name == Port::kNoName
                               ? ""
                               : reinterpret_cast<const char*>(instance.constants + port.name);
  return {
      name,          port.type, port.shape(), port.quantization, static_cast<size_t>(port.bytes()),
      port.free_axes};
}

// Overlaps between tensors are only checked here, so that a caller can swap two buffers.
Status check_bindings(Instance& instance) {
  const Program& program = *instance.program;
  const Span<const Port> ports = program.ports();
  for (int32_t i = 0; i < ports.size; ++i) {
    if (!program.is_bound(i) || ports[i].bytes() == 0) continue;
    const uint8_t* const bound = instance.bindings()[i];
    if (bound == nullptr) return bad_argument("an input or output has yet to be bound");
    for (int32_t other = 0; other < i && i >= program.input_count; ++other) {
      if (program.is_bound(other) &&
          overlap(bound, ports[i].bytes(), instance.bindings()[other], ports[other].bytes())) {
        return bad_argument("a bound output overlaps another bound tensor");
      }
    }
  }
  return {};
}

}  // namespace

Status Interpreter::unload() {
  if (busy_) return kBusy;
  instance_ = nullptr;
  arena_bytes_ = 0;
  is_prepared_ = false;
  return {};
}

Status Interpreter::check_memories(const Options& options) const {
  // Whether a block overlaps the interpreter, or one of the first `count` memories.
  const auto collides = [this](const Memory& block, int32_t count) {
    bool any = overlap(block.data, block.bytes, this, sizeof *this);
    for (const Memory& other : Span<const Memory>{memories_, count}) {
      any = any || overlap(block.data, block.bytes, other.data, other.bytes);
    }
    return any;
  };
  if (collides(memories_[1], 1) || collides(memories_[2], 2)) {
    return bad_argument("the arena overlaps the model or the interpreter");
  }
  for (const Memory& bank : options.fast_memory) {
    if (!TARN_FAST_MEMORY || bank.bytes == 0) continue;
    if (bank.data == nullptr) return bad_argument("a fast bank's pointer is null");
    bool overlaps = collides(bank, 3);
    for (const Memory* other = options.fast_memory; other != &bank; ++other) {
      overlaps = overlaps || overlap(bank.data, bank.bytes, other->data, other->bytes);
    }
    if (overlaps) {
      return bad_argument(
          "a fast bank overlaps the model, the arena, the interpreter or another bank");
    }
  }
  return {};
}

TARN_INLINE Status Interpreter::check_ready() const {
  if (busy_) return kBusy;
  return instance_ == nullptr ? bad_argument("no model is loaded") : Status{};
}

TARN_INLINE Status Interpreter::run(bool initializes, const Callbacks& callbacks) {
  int32_t failed_operator = -1;
  busy_ = true;
  const Status status =
      execute(*instance_, initializes ? Purpose::kInitialValues : Purpose::kInference, callbacks,
              &failed_operator);
  busy_ = false;
  if (failed_operator < 0) return status;
  Text message(message_, sizeof message_);
  return {status.code(), message.add("operator %: %", failed_operator, status.message()).c_str()};
}

Status Interpreter::invoke(const Callbacks& callbacks) {
  TARN_TRY(check_ready());
  const Program& program = *instance_->program;
  if (program.row_fed && callbacks.feed_row == nullptr) return kFedInput;
  if (!is_prepared_) {
    if (program.binds_inputs || program.binds_outputs) TARN_TRY(check_bindings(*instance_));
    if (!kSmallCode && program.calls_offset != 0) prepare_calls(*instance_);
    is_prepared_ = true;
  }
  return run(false, callbacks);
}

Status Interpreter::reset() {
  TARN_TRY(check_ready());
  if (instance_->program->variables().size == 0) return {};
  clear_variables(*instance_);
  if (instance_->program->initial_stages().empty()) return {};
  // The calls that a host works out ahead cover these stages too.
  if (!is_prepared_) prepare_calls(*instance_);
  Callbacks callbacks;
  callbacks.max_iterations = kMaxInitialIterations;
  return run(true, callbacks);
}

Status Interpreter::start(Instance& instance) {
  instance_ = &instance;
  if (!kHasState) return {};
  const Status status = reset();
  if (status.ok()) return {};
  instance_ = nullptr;
  arena_bytes_ = 0;
  return {Code::kInvalidModel, status.message()};
}

size_t Interpreter::saved_state_bytes() const {
  return instance_ == nullptr ? 0 : tarn::saved_state_bytes(*instance_->program);
}

Status Interpreter::check_state_buffer(const void* data, size_t bytes) const {
  TARN_TRY(check_ready());
  if (data == nullptr) return bad_argument("the pointer for the state is null");
  bool collides = overlap(data, bytes, this, sizeof *this);
  for (const Memory& memory : memories_) {
    collides = collides || overlap(data, bytes, memory.data, memory.bytes);
  }
  return collides ? bad_argument("the saved state overlaps the arena, the model or the interpreter")
                  : Status{};
}

Status Interpreter::save_state(void* to, size_t bytes) {
  const size_t needed = saved_state_bytes();
  TARN_TRY(check_state_buffer(to, min(bytes, needed)));
  if (bytes < needed) {
    Text message(message_, sizeof message_);
    return bad_argument(message.add("the state needs % bytes, but got %", needed, bytes).c_str());
  }
  tarn::save_state(*instance_, static_cast<uint8_t*>(to));
  return {};
}

Status Interpreter::restore_state(const void* from, size_t bytes) {
  TARN_TRY(check_state_buffer(from, bytes));
  return tarn::restore_state(*instance_, {static_cast<const uint8_t*>(from),
                                          static_cast<int32_t>(min<size_t>(bytes, INT32_MAX))});
}

size_t Interpreter::input_count() const {
  return instance_ == nullptr ? 0 : instance_->program->input_count;
}

size_t Interpreter::output_count() const {
  return instance_ == nullptr ? 0 : instance_->program->output_count;
}

InputTensor Interpreter::input(size_t index) {
  if (index >= input_count()) return {};
  const auto at = static_cast<int32_t>(index);
  const Port& port = instance_->program->ports().data[at];
  return {info_of(*instance_, port),
          instance_->program->is_fed(at) ? nullptr : instance_->address(port.source)};
}

OutputTensor Interpreter::output(size_t index) const {
  if (index >= output_count()) return {};
  const Program& program = *instance_->program;
  const int32_t at = program.input_count + static_cast<int32_t>(index);
  const Port& port = program.ports().data[at];
  return {info_of(*instance_, port), program.binds_outputs ? instance_->address(Space::kBound, at)
                                                           : instance_->address(port.source)};
}

Status Interpreter::check_elements(int32_t port_index, const Elements& given) {
  const Port& port = instance_->program->ports().data[port_index];
  if (given.data == nullptr && given.bytes > 0) return bad_argument("the data pointer is null");
  const bool wrong_type = given.type != kAnyType && static_cast<Type>(given.type) != port.type;
  if (!wrong_type && given.bytes == static_cast<size_t>(port.bytes())) return {};
  Text message(message_, sizeof message_);
  if (wrong_type) {
    message.add("expected elements of type %, but got %", port.type, static_cast<Type>(given.type));
  } else {
    message.add("expected % bytes for the shape %, but got %", port.bytes(), port.shape(),
                given.bytes);
  }
  return bad_argument(message.c_str());
}

Status Interpreter::set_input(size_t index, const Elements& given) {
  TARN_TRY(check_ready());
  if (index >= input_count()) return kBadIndex;
  if (instance_->program->row_fed && index == 0) return kFedInput;
  if (instance_->program->binds_inputs) return bad_argument("the inputs are bound: use bind_input");
  const auto port = static_cast<int32_t>(index);
  TARN_TRY(check_elements(port, given));
  uint8_t* const input = instance_->address(instance_->program->ports()[port].source);
  // An output that is fed back may lie over the input.
  if (given.bytes > 0) memmove(input, given.data, given.bytes);
  return {};
}

Status Interpreter::bind(int32_t port_index, const Elements& given) {
  TARN_TRY(check_elements(port_index, given));
  const auto overlaps = [&given](const void* data, size_t bytes) {
    return overlap(given.data, given.bytes, data, bytes);
  };
  // An input is only read, so it may lie among the constants.
  const bool is_output = port_index >= instance_->program->input_count;
  bool collides = overlaps(this, sizeof *this);
  for (const Memory& memory : memories_) {
    collides =
        collides || ((is_output || &memory != memories_) && overlaps(memory.data, memory.bytes));
  }
  const FastMemory* const fast = instance_->fast_memory();
  for (int32_t bank = 0; bank < kMaxFastBanks && fast != nullptr; ++bank) {
    collides = collides || overlaps(fast->banks[bank], fast->bank_bytes[bank]);
  }
  if (collides) {
    return bad_argument(
        "a bound tensor overlaps the arena, a fast bank, the model or the interpreter");
  }
  Pointer<uint8_t>& bound = instance_->bindings()[port_index];
  is_prepared_ = is_prepared_ && bound == given.data;
  bound = static_cast<uint8_t*>(const_cast<void*>(given.data));
  return {};
}

Status Interpreter::bind_input(size_t index, const Elements& given) {
  TARN_TRY(check_ready());
  if (index >= input_count()) return kBadIndex;
  if (instance_->program->row_fed && index == 0) return kFedInput;
  if (!instance_->program->binds_inputs)
    return bad_argument("load with Options::bind_inputs to bind an input");
  return bind(static_cast<int32_t>(index), given);
}

Status Interpreter::bind_output(size_t index, const Elements& given) {
  TARN_TRY(check_ready());
  if (index >= output_count()) return kBadIndex;
  if (!instance_->program->binds_outputs)
    return bad_argument("load with Options::bind_outputs to bind an output");
  return bind(instance_->program->input_count + static_cast<int32_t>(index), given);
}

uint64_t Interpreter::bytes_moved() const {
  const FastMemory* const fast = instance_ == nullptr ? nullptr : instance_->fast_memory();
  return fast == nullptr ? 0 : fast->bytes_moved;
}

}  // namespace tarn
