// The firmware behind `tarn run --target` and `tarn bench --target`: it loads the model that it
// is sent, runs it, and reports the outputs and what they cost.
#include "common/console.h"
#include "cycles/labels.h"
#include "runner/compiled_model_file.h"
#include "runner/cores.h"
#include "runner/fenced_memory.h"
#include "runner/profiler.h"
#include "runner/survey.h"
#include "tarn/interpreter.h"

namespace tarn::board {
namespace {

// Fast banks get only their sizes.
Options options_of(const Request& request) {
  Options options;
  options.plan = request.plan;
  options.row_fed = request.row_fed;
  options.bind_inputs = request.bind_inputs;
  options.bind_outputs = request.bind_outputs;
  options.cache_line_bytes = request.cache_line_bytes;
  options.slow_memory_cycles = request.slow_memory_cycles;
  options.backend = request.portable ? &portable_backend() : &fastest_backend();
  for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
    options.fast_memory[bank].bytes = request.fast_bank_bytes[bank];
  }
  return options;
}

class Runner {
 public:
  Runner(Link host, const Request& request, const Options& options, Memory memory)
      : host_(host), request_(request), room_(memory.bytes), memory_(memory), options_(options) {}

  void serve() {
    Status status = set_up_memory();
    if (status.ok()) status = load();
    for (uint32_t step = 0; step < request_.step_count; ++step) {
      if (status.ok()) status = invoke();
      send_reply(status);
      if (!status.ok()) return;
    }
    if (request_.profile_entries != 0) send_profile();
  }

 private:
  void send_reply(const Status& status) {
    memory_.check_fences();
    reply_.message_bytes = status.ok() ? 0 : strlen(status.message());
    host_.send(&reply_, sizeof reply_);
    host_.send(status.message(), reply_.message_bytes);
    for (size_t i = 0; i < interpreter_.output_count() && status.ok(); ++i) {
      const OutputTensor output = interpreter_.output(i);
      host_.send(output.data, output.bytes);
    }
  }

  size_t profile_bytes() const { return request_.profile_entries * sizeof(uint64_t); }

  Status set_up_memory() {
    uint64_t needed = FencedMemory::room_for(request_.model_bytes) +
                      FencedMemory::room_for(request_.input_bytes) +
                      FencedMemory::room_for(request_.arena_bytes) +
                      FencedMemory::room_for(request_.bound_output_bytes) +
                      FencedMemory::room_for(profile_bytes());
    for (const uint32_t bytes : request_.fast_bank_bytes)
      needed += FencedMemory::room_for(bytes + request_.cache_line_bytes);
    if (needed > room_) {
      Text text(message_, sizeof message_);
      text.add("it is too large for the board: the model, its inputs, the arena and any fast ");
      text.add("memory take % bytes, and the board has %", needed, room_);
      return {Code::kUnsupported, text.c_str()};
    }

    model_ = memory_.take(request_.model_bytes, "the model");
    // What a board would have in RAM is kept far from what it would have in flash, since tools that
    // estimate wait states tell them apart by address.
    memory_.skip((room_ - needed) / 2);
    inputs_ = memory_.take(request_.input_bytes, "the inputs");
    outputs_ = memory_.take(request_.bound_output_bytes, "the outputs");
    arena_ = memory_.take(request_.arena_bytes, "the arena");
    profile_ = reinterpret_cast<uint64_t*>(memory_.take(profile_bytes(), "the profile"));
    for (Memory& bank : options_.fast_memory) {
      if (bank.bytes == 0) continue;
      const auto line = static_cast<int32_t>(request_.cache_line_bytes);
      bank.data = align_up(memory_.take(bank.bytes + line, "a fast bank"), max(line, int32_t{1}));
    }
    host_.receive(model_, request_.model_bytes);
    // An emulator's RAM starts as zeros, which would hide a read of something never written.
    memset(arena_, 0xA5, request_.arena_bytes);
    return {};
  }

  Status load() {
    strncpy(reply_.backend, name_of(*options_.backend), sizeof reply_.backend - 1);
    Status status;
    if (request_.compiled) {
      // Exported firmware is linked by its linker, so that is no part of what loading costs.
      TARN_TRY(link_compiled_model(model_, *options_.backend, &compiled_));
      const size_t own = min<size_t>(compiled_.needs.persistent_bytes, request_.arena_bytes);
      reply_.load = measure([&] {
        status = compiled_.load(interpreter_, {arena_, own},
                                {arena_ + own, request_.arena_bytes - own}, options_);
      });
    } else {
      reply_.load = measure([&] {
        status =
            interpreter_.load(model_, request_.model_bytes, arena_, request_.arena_bytes, options_);
      });
    }
    reply_.arena_bytes = interpreter_.arena_bytes();
    return status;
  }

  Status set_inputs() {
    const uint8_t* data = inputs_;
    for (size_t i = 0; i < interpreter_.input_count(); ++i) {
      const size_t bytes = interpreter_.input(i).bytes;
      if (i != 0 || !request_.row_fed) {
        TARN_TRY(request_.bind_inputs ? interpreter_.bind_input<void>(i, data, bytes)
                                      : interpreter_.set_input<void>(i, data, bytes));
      }
      data += bytes;
    }
    uint8_t* room = outputs_;
    for (size_t i = 0; i < interpreter_.output_count() && request_.bind_outputs; ++i) {
      const size_t bytes = interpreter_.output(i).bytes;
      TARN_TRY(interpreter_.bind_output<void>(i, room, bytes));
      room += bytes;
    }
    return {};
  }

  Callbacks usual_callbacks() {
    Callbacks callbacks;
    callbacks.context = this;
    callbacks.max_iterations = request_.max_iterations;
    callbacks.feed_row = [](void* self, int32_t row, void* to, size_t bytes) {
      memcpy(to, static_cast<Runner*>(self)->inputs_ + row * bytes, bytes);
      return true;
    };
    return callbacks;
  }

  Status invoke() {
    host_.receive(inputs_, request_.input_bytes);
    TARN_TRY(set_inputs());
    const Callbacks callbacks = usual_callbacks();
    Status status;
    reply_.invoke = measure([&] { status = interpreter_.invoke(callbacks); });
    label_last_interval(kInferenceLabel);
    reply_.bytes_moved = interpreter_.bytes_moved();
    return status;
  }

  // A second inference, so that the hook's cost stays out of the first one's count.
  void send_profile() {
    Profiler profiler({profile_, static_cast<int32_t>(request_.profile_entries)});
    profiler_ = &profiler;
    Callbacks callbacks = usual_callbacks();
    callbacks.on_operator = [](void* self, int32_t index) {
      static_cast<Runner*>(self)->profiler_->switch_to(index);
    };
    Status status = set_inputs();
    if (status.ok()) status = interpreter_.invoke(callbacks);
    profiler.stop();
    profiler_ = nullptr;
    if (!status.ok()) fail("the second inference failed: %", status.message());
    host_.send(profile_, profile_bytes());
  }

  Link host_;
  Request request_;
  Reply reply_;
  size_t room_;
  FencedMemory memory_;
  uint8_t* model_ = nullptr;
  uint8_t* inputs_ = nullptr;
  uint8_t* outputs_ = nullptr;
  uint8_t* arena_ = nullptr;
  uint64_t* profile_ = nullptr;
  Profiler* profiler_ = nullptr;
  Options options_;
  CompiledModel compiled_{};
  Interpreter interpreter_;
  char message_[192] = {};
};

// Receives what follows a request and points the options at it. It takes the end of `memory`.
void receive_lists(const Link& host, const Request& request, Memory& memory, Options& options) {
  const size_t index_bytes = request.extra_output_count * sizeof(int32_t);
  const size_t shape_bytes = request.input_shape_count * sizeof(Shape);
  const size_t bytes = index_bytes + shape_bytes + request.signature_bytes;
  if (bytes > memory.bytes / 2) fail("there are too many extra outputs");
  memory.bytes -= round_up<size_t>(bytes + 1, 16);
  char* const lists = static_cast<char*>(memory.data) + memory.bytes;
  host.receive(lists, bytes);
  lists[bytes] = '\0';
  options.extra_outputs = reinterpret_cast<const int32_t*>(lists);
  options.extra_output_count = request.extra_output_count;
  options.input_shapes = reinterpret_cast<const Shape*>(lists + index_bytes);
  options.input_shape_count = request.input_shape_count;
  if (request.signature_bytes != 0) options.signature = lists + index_bytes + shape_bytes;
}

}  // namespace

int firmware_main() {
  const Link host;
  Request request;
  host.receive(&request, sizeof request);
  Memory memory = free_memory();
  Options options = options_of(request);
  receive_lists(host, request, memory, options);
  Workers workers = start_workers(request.cores);
  workers.fork_cycles = request.fork_cycles;
  if (request.cores > 1) options.workers = &workers;

  if (request.survey) {
    send_survey(host, request, options, memory);
  } else {
    Runner(host, request, options, memory).serve();
  }
  return 0;
}

}  // namespace tarn::board
