#include "tarn/interpreter.h"

#include "tarn/exec/executor.h"
#include "tarn/exec/loader.h"

namespace tarn {
namespace {

constexpr Status wrong(const char* message) { return {Code::kInvalidArgument, message}; }

constexpr Status kNotLoaded = wrong("no model is loaded");
constexpr Status kBadIndex = wrong("the model has no input or output with this index");
constexpr Status kNullData = wrong("the data pointer is null");
constexpr Status kFedInput = wrong("this input is row-fed: give invoke a feed_row callback");

Status check_memories(const void* model, size_t model_bytes, Memory arena, const Options& options) {
  if (overlap(model, model_bytes, arena.data, arena.bytes)) {
    return wrong("the arena overlaps the model");
  }
  for (const Memory& bank : options.fast_memory) {
    if (bank.data == nullptr && bank.bytes > 0) return wrong("a fast bank's pointer is null");
    bool overlaps = overlap(bank.data, bank.bytes, model, model_bytes) ||
                    overlap(bank.data, bank.bytes, arena.data, arena.bytes);
    for (const Memory* other = options.fast_memory; other != &bank; ++other) {
      overlaps = overlaps || overlap(bank.data, bank.bytes, other->data, other->bytes);
    }
    if (overlaps) return wrong("a fast bank overlaps the model, the arena or another bank");
  }
  return {};
}

// Names and quantisations stay in the model, so they cost no RAM.
TensorInfo info_of(Program& program, const Port& port) {
  char unused[4];
  Text why(unused, sizeof unused);
  Model model;
  StoredTensor tensor;
  if (!model.open(program.model, program.model_bytes).ok() ||
      model.read_tensor(port.tensor, &tensor, why) != Code::kOk) {
    return {};
  }
  tensor.shape = port.shape;
  tensor.packing = Packing::kNone;
  return tensor.info();
}

Status check_size(const Port& port, const void* data, size_t bytes, Text message) {
  if (data == nullptr && bytes > 0) return kNullData;
  if (bytes == static_cast<size_t>(port.bytes)) return {};
  message.add("expected % bytes for the shape %, but got %", port.bytes, port.shape, bytes);
  return wrong(message.c_str());
}

Status bind(Program& program, int32_t index, void* data, Memory arena) {
  Port& port = program.ports()[index];
  bool overlaps = overlap(data, port.bytes, arena.data, arena.bytes);
  for (int32_t bank = 0; bank < kMaxFastBanks && program.fast() != nullptr; ++bank) {
    const FastMemory& fast = *program.fast();
    overlaps = overlaps || overlap(data, port.bytes, fast.banks[bank], fast.bank_bytes[bank]);
  }
  if (index >= program.input_count) {
    overlaps = overlaps || overlap(data, port.bytes, program.model, program.model_bytes);
  }
  if (overlaps) return wrong("a bound tensor overlaps the arena, a fast bank or the model");
  program.ready = program.ready && port.bound == data;
  port.bound = static_cast<uint8_t*>(data);
  return {};
}

bool is_bound(const Program& program, int32_t port) {
  if (port >= program.input_count) return program.binds_outputs;
  return program.binds_inputs && !(program.row_fed && port == 0);
}

// Overlaps between tensors are only checked here, so that a caller can swap two buffers.
Status check_bindings(Program& program) {
  const Span<Port> ports = program.ports();
  for (int32_t i = 0; i < ports.size; ++i) {
    if (!is_bound(program, i) || ports[i].bytes == 0) continue;
    if (ports[i].bound == nullptr) return wrong("an input or output has yet to be bound");
    for (int32_t other = 0; other < i && i >= program.input_count; ++other) {
      if (is_bound(program, other) &&
          overlap(ports[i].bound, ports[i].bytes, ports[other].bound, ports[other].bytes)) {
        return wrong("a bound output overlaps another bound tensor");
      }
    }
  }
  return {};
}

}  // namespace

Status Interpreter::load(const void* model, size_t model_bytes, void* arena, size_t arena_bytes,
                         const Options& options) {
  program_ = nullptr;
  arena_bytes_ = 0;
  TARN_TRY(check_memories(model, model_bytes, {arena, arena_bytes}, options));
  Text log(message_, sizeof message_);
  Loader loader({arena, arena_bytes}, options, log);
  const Status status = loader.load(model, model_bytes, arena_bytes);
  if (status.ok() || status.code() == Code::kArenaTooSmall) {
    arena_bytes_ = loader.report().arena_bytes;
  }
  TARN_TRY(status);

  program_ = &loader.program();
  arena_ = arena;
  for (int32_t step = 0; step < program_->step_count && program_->keeps_tables; ++step) {
    fill_tables(*program_, step);
  }
  return {};
}

Status Interpreter::invoke(const Callbacks& callbacks) {
  if (program_ == nullptr) return kNotLoaded;
  if (program_->row_fed && callbacks.feed_row == nullptr) return kFedInput;
  if (!program_->ready) {
    TARN_TRY(check_bindings(*program_));
    prepare_calls(*program_);
    program_->ready = true;
  }
  int32_t failed_operator = -1;
  const Status status = execute(*program_, callbacks, &failed_operator);
  if (failed_operator < 0) return status;
  Text message(message_, sizeof message_);
  return {status.code(), message.add("operator %: %", failed_operator, status.message()).c_str()};
}

size_t Interpreter::input_count() const { return program_ == nullptr ? 0 : program_->input_count; }

size_t Interpreter::output_count() const {
  return program_ == nullptr ? 0 : program_->output_count;
}

InputTensor Interpreter::input(size_t index) {
  if (index >= input_count()) return {};
  const Port& port = program_->ports()[static_cast<int32_t>(index)];
  const bool fed = program_->row_fed && index == 0;
  return {info_of(*program_, port), fed ? nullptr : address_of(*program_, port.source)};
}

OutputTensor Interpreter::output(size_t index) const {
  if (index >= output_count()) return {};
  const Port& port = program_->ports()[program_->input_count + static_cast<int32_t>(index)];
  uint8_t* const bound = port.bound;
  return {info_of(*program_, port),
          program_->binds_outputs ? bound : address_of(*program_, port.source)};
}

Status Interpreter::set_input(size_t index, const void* data, size_t bytes) {
  if (program_ == nullptr) return kNotLoaded;
  if (index >= input_count()) return kBadIndex;
  if (program_->row_fed && index == 0) return kFedInput;
  if (program_->binds_inputs) return wrong("the inputs are bound: use bind_input");
  const Port& port = program_->ports()[static_cast<int32_t>(index)];
  TARN_TRY(check_size(port, data, bytes, {message_, sizeof message_}));
  if (bytes > 0) memmove(address_of(*program_, port.source), data, bytes);
  return {};
}

Status Interpreter::bind_input(size_t index, const void* data, size_t bytes) {
  if (program_ == nullptr) return kNotLoaded;
  if (index >= input_count()) return kBadIndex;
  if (program_->row_fed && index == 0) return kFedInput;
  if (!program_->binds_inputs) return wrong("load with Options::bind_inputs to bind an input");
  const auto port = static_cast<int32_t>(index);
  TARN_TRY(check_size(program_->ports()[port], data, bytes, {message_, sizeof message_}));
  return bind(*program_, port, const_cast<void*>(data), {arena_, arena_bytes_});
}

Status Interpreter::bind_output(size_t index, void* data, size_t bytes) {
  if (program_ == nullptr) return kNotLoaded;
  if (index >= output_count()) return kBadIndex;
  if (!program_->binds_outputs) return wrong("load with Options::bind_outputs to bind an output");
  const int32_t port = program_->input_count + static_cast<int32_t>(index);
  TARN_TRY(check_size(program_->ports()[port], data, bytes, {message_, sizeof message_}));
  return bind(*program_, port, data, {arena_, arena_bytes_});
}

uint64_t Interpreter::bytes_moved() const {
  return program_ == nullptr || program_->fast() == nullptr ? 0 : program_->fast()->bytes_moved;
}

}  // namespace tarn
