// Sanitizers see a slip only at the ends of an allocation. So every memory here is one of exactly
// the stated size, and slips within the arena show as results that differ between plans.
#include "fuzz/model_trial.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>
#include <string_view>
#include <vector>

#include "aot/compile.h"
#include "fuzz/require.h"
#include "support/plan_verifier.h"
#include "tarn/api/inspect_plan.h"
#include "tarn/backends/devices.h"
#include "tarn/compiler/tflite/model.h"

namespace tarn::fuzz {
namespace {

using Bytes = std::vector<uint8_t>;

// A sound model may be too large or too slow to try. It is still planned.
constexpr size_t kMaxTrialBytes = 4'000'000;
constexpr uint64_t kMaxWork = 500'000;
constexpr uint32_t kMaxIterations = 20;

struct Way {
  Plan plan;
  const Backend* backend;
  bool row_fed;
  bool bound;
  size_t bank_bytes;
  bool compiled = false;
  bool has_workers = false;
};

// They split every step that can be, and take their turns backwards.
constexpr Workers kWorkers = [] {
  Workers workers(3, [](void* /*context*/, Workers::Task task, void* argument, int32_t count) {
    while (count > 0) task(argument, --count);
  });
  workers.fork_cycles = 0;
  return workers;
}();

// It ends where its allocation does, and starts at an odd address.
class OddBuffer {
 public:
  OddBuffer(size_t bytes, uint8_t filling) : storage_(bytes + 1, filling) {}
  void* data() { return storage_.data() + 1; }
  Memory memory() { return {data(), storage_.size() - 1}; }

 private:
  Bytes storage_;
};

// Which operand's NaN a sum passes on is the compiler's choice, in each unrolled copy of a loop.
void make_nans_alike(Bytes& floats) {
  for (int32_t i = 0; i < static_cast<int32_t>(floats.size() / sizeof(float)); ++i) {
    if (std::isnan(load<float>(floats.data(), i))) store(floats.data(), i, NAN);
  }
}

void require_a_cause(const Status& status) {
  constexpr size_t kShortestCause = 12;
  const std::string_view message = status.message();
  require(message.size() >= kShortestCause && message.back() != ' ', "a refusal gives its cause",
          status.message());
  require(
      std::none_of(message.begin(), message.end(), [](uint8_t c) { return c < ' ' && c != '\n'; }),
      "a message has no control characters");
}

void require_sound(const std::string& fault) {
  require(fault.empty(), "the plan passes the verifier", fault.c_str());
}

class Trial {
 public:
  Trial(const uint8_t* model, size_t bytes, const char* signature = nullptr)
      : model_(model), bytes_(bytes), signature_(signature) {}

  int run() {
    const Backend* const fastest = &fastest_backend();
    const Way layers{Plan::kSpeed, fastest, false, true, 0};
    if (!plan(layers)) {
      load_in_little_room();
      return 0;
    }
    // Planning takes a look at every tile, so a large model gets a large bank.
    const uint64_t share = std::min<uint64_t>(work_ / (work_ > kMaxWork ? 4 : 100), kMaxBytes / 2);
    const size_t bank = std::max<size_t>(share, 128 << bytes_ / 4 % 7);
    // Their micro-kernels can't run here.
    const Backend* const devices[] = {&arm_dsp::kBackend, &helium::kBackend, &rvv::kBackend};
    plan({bytes_ % 16 < 8 ? Plan::kMemory : Plan::kSpeed, devices[bytes_ % 3], bytes_ % 8 == 0,
          false, bytes_ % 5 < 2 ? bank : 0});
    if (work_ > kMaxWork) return 0;

    const Way ways[] = {
        layers,
        {Plan::kSpeed, fastest, false, false, 0, false, true},
        {Plan::kMemory, &word::kBackend, bytes_ % 16 < 8, false, bytes_ % 5 / 3 * bank,
         bytes_ % 3 == 0, true},
        {Plan::kMemory, fastest, true, false, 0},
        {Plan::kMemory, &word::kBackend, false, false, bytes_ % 3 * bank},
        {Plan::kSpeed, fastest, false, true, bank},
        {bytes_ % 2 == 0 ? Plan::kSpeed : Plan::kMemory, fastest, bytes_ % 3 == 0, false, 0, true},
        {Plan::kFastestThatFits, &portable_backend(), false, false, 0}};
    int ran = 0;
    for (const Way& way : ways) {
      const std::optional<size_t> arena_bytes = arena_for(way);
      if (!arena_bytes || *arena_bytes > kMaxTrialBytes) continue;
      // Each plan and back end adds floats in its own order, but binding and workers change
      // nothing.
      const bool is_alike = way.plan == Plan::kSpeed && way.bank_bytes == 0 && !way.compiled;
      std::optional<std::vector<Bytes>> outputs = infer(way, *arena_bytes);
      if (is_alike || !has_floats_) compare(std::move(outputs));
      ++ran;
    }
    return ran;
  }

 private:
  Options options_for(const Way& way) const {
    Options options;
    options.signature = signature_;
    options.plan = way.plan;
    options.backend = way.backend;
    options.row_fed = way.row_fed && input_count_ > 0;
    options.bind_inputs = options.bind_outputs = way.bound;
    options.fast_memory[0].bytes = way.bank_bytes;
    if (way.has_workers) options.workers = &kWorkers;
    return options;
  }

  // The arena's size, unless the model is refused.
  std::optional<size_t> plan(const Way& way) {
    PlanInspector inspector;
    inspector.context = this;
    inspector.on_input = [](void* self, const TensorInfo& tensor) {
      ++static_cast<Trial*>(self)->input_count_;
      static_cast<Trial*>(self)->work_ += tensor.bytes;
    };
    inspector.on_output = [](void* self, const TensorInfo& tensor) {
      static_cast<Trial*>(self)->work_ += tensor.bytes;
    };
    inspector.on_operator = [](void* self, const OperatorReport& op) {
      static_cast<Trial*>(self)->work_ += op.multiply_accumulates;
    };
    inspector.on_operand = [](void* self, const OperandReport& operand) {
      Trial& trial = *static_cast<Trial*>(self);
      trial.work_ += 8 * uint64_t{operand.tensor.bytes};
      trial.has_floats_ = trial.has_floats_ || operand.tensor.type == Type::kFloat32;
    };
    inspector.on_step = [](void* /*self*/, const StepReport& /*step*/) {};

    // Verifying takes a look at every row, so it waits until the work is known to be little.
    PlanInspector verifier;
    verifier.context = this;
    verifier.on_program = [](void* self, Instance& instance, const PlanReport& report) {
      const Trial& trial = *static_cast<Trial*>(self);
      if (trial.work_ <= kMaxWork) require_sound(test::verify_plan(instance, report, trial.bytes_));
    };

    const Options options = options_for(way);
    for (size_t room = 20'000;;) {
      OddBuffer workspace(room, 0xEE);
      PlanReport report;
      const Status status = inspect_plan(model_, bytes_, workspace.memory(), kMaxBytes, options,
                                         &report, is_surveyed_ ? verifier : inspector);
      if (status.ok()) {
        is_surveyed_ = true;
        has_state_ = report.state_bytes != 0;
        return report.arena_bytes;
      }
      require_a_cause(status);
      if (status.code() != Code::kArenaTooSmall) {
        require(status.code() == Code::kInvalidModel || status.code() == Code::kUnsupported,
                "a refusal blames the model", status.message());
        return {};
      }
      require(report.workspace_bytes > room, "the size to try is larger", status.message());
      room = report.workspace_bytes;
    }
  }

  std::optional<size_t> arena_for(Way way) {
    if (way.plan != Plan::kFastestThatFits) return plan(way);
    way.plan = Plan::kMemory;
    const std::optional<size_t> least = plan(way);
    way.plan = Plan::kSpeed;
    const std::optional<size_t> most = plan(way);
    if (!least || !most) return {};
    require(*least <= *most, "the memory plan is never the larger");
    return *least + (*most - *least) / 2;
  }

  // The list of problems is written in the arena.
  void load_in_little_room() const {
    OddBuffer arena(bytes_ * 7 % 2000, 0xEE);
    Interpreter interpreter;
    Options options;
    options.signature = signature_;
    const Status status =
        interpreter.load(model_, bytes_, arena.data(), arena.memory().bytes, options);
    require(!status.ok(), "what inspect refuses doesn't load");
    require_a_cause(status);
    require(!interpreter.invoke().ok(), "a refused model can't be invoked");
  }

  // Half the models get small whole numbers, which serve as indices and axes.
  Bytes values_for(const TensorInfo& tensor, size_t index) const {
    std::minstd_rand random(static_cast<uint32_t>(bytes_ + index + 1));
    const bool small = bytes_ % 8 < 4 && !is_quantized(tensor.type);
    Bytes values(tensor.bytes);
    for (size_t i = 0; i < values.size(); i += small ? size_of(tensor.type) : 1) {
      values[i] = static_cast<uint8_t>(small || tensor.type == Type::kBool ? random() / 8 % 2
                                                                           : random() / 8);
    }
    return values;
  }

  aot::Image compile(const Options& options) const {
    aot::Compilation compilation = aot::compile({model_, bytes_, options});
    require(compilation.status().ok(), "what loads also compiles", compilation.message.c_str());
    require_sound(test::verify_plan(compilation.image));
    return std::move(compilation.image);
  }

  // The outputs, unless an input's value was refused.
  std::optional<std::vector<Bytes>> infer(const Way& way, size_t arena_bytes) {
    filling_ += 83;
    OddBuffer arena(arena_bytes, filling_);
    Bytes bank(way.bank_bytes, filling_);
    Options options = options_for(way);
    options.fast_memory[0].data = bank.data();
    Interpreter interpreter;
    aot::Image image;
    CompiledModel compiled{};
    Bytes persistent;
    Status status;
    if (way.compiled) {
      image = compile(options);
      compiled = image.on_host();
      persistent.resize(image.needs.persistent_bytes, filling_);
      arena = OddBuffer(image.needs.arena_bytes, filling_);
      status = compiled.load(interpreter, {persistent.data(), persistent.size()}, arena.memory(),
                             options);
    } else {
      status = interpreter.load(model_, bytes_, arena.data(), arena_bytes, options);
    }
    // Initial values are worked out only by a load, which may find that they can't be.
    if (has_state_ && status.code() == Code::kInvalidModel) return {};
    require(status.ok(), "the stated arena is enough", status.message());

    std::vector<Bytes> inputs(interpreter.input_count());
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = values_for(interpreter.input(i), i);
    std::optional<std::vector<Bytes>> outputs = step(interpreter, options, inputs);
    if (!has_state_ || !outputs) return outputs;

    // State that has been through a save and a restore, and then a reset, must give the same again.
    Bytes state(interpreter.saved_state_bytes());
    require(interpreter.save_state(state.data(), state.size()).ok(), "state can be saved");
    std::optional<std::vector<Bytes>> second = step(interpreter, options, inputs);
    require(interpreter.restore_state(state.data(), state.size()).ok(), "state can be restored");
    require(step(interpreter, options, inputs) == second, "restored state carries on alike");
    require(interpreter.reset().ok() && step(interpreter, options, inputs) == outputs,
            "a reset gives the state after a load");
    return second;
  }

  std::optional<std::vector<Bytes>> step(Interpreter& interpreter, const Options& options,
                                         std::vector<Bytes>& inputs) const {
    for (size_t i = options.row_fed ? 1 : 0; i < inputs.size(); ++i) {
      const Status status =
          options.bind_inputs ? interpreter.bind_input<void>(i, inputs[i].data(), inputs[i].size())
                              : interpreter.set_input<void>(i, inputs[i].data(), inputs[i].size());
      require(status.ok(), "an input of the stated size is taken", status.message());
    }
    std::vector<Bytes> outputs(interpreter.output_count());
    for (size_t i = 0; i < outputs.size(); ++i) {
      outputs[i].resize(interpreter.output(i).bytes, filling_);
      require(!options.bind_outputs ||
                  interpreter.bind_output<void>(i, outputs[i].data(), outputs[i].size()).ok(),
              "an output of the stated size is taken");
    }

    Callbacks callbacks;
    callbacks.context = inputs.data();
    callbacks.max_iterations = kMaxIterations;
    callbacks.feed_row = [](void* first_input, int32_t row, void* to, size_t bytes) {
      const Bytes& values = *static_cast<Bytes*>(first_input);
      std::copy_n(values.begin() + row * bytes, bytes, static_cast<uint8_t*>(to));
      return true;
    };
    const Status status = interpreter.invoke(callbacks);
    if (!status.ok()) {
      require(status.code() == Code::kInvalidInput || status.code() == Code::kCancelled,
              "only an input's value or a long loop can fail an inference", status.message());
      require_a_cause(status);
      return {};
    }
    for (size_t i = 0; i < outputs.size() && !options.bind_outputs; ++i) {
      const OutputTensor output = interpreter.output(i);
      require(
          output.bytes == 0 || reinterpret_cast<uintptr_t>(output.data) % size_of(output.type) == 0,
          "an output is aligned for its type");
      std::copy_n(static_cast<const uint8_t*>(output.data), output.bytes, outputs[i].begin());
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (interpreter.output(i).type == Type::kFloat32) make_nans_alike(outputs[i]);
    }
    return outputs;
  }

  void compare(std::optional<std::vector<Bytes>> outputs) {
    require(!is_compared_ || outputs == last_outputs_,
            "results depend on neither the plan nor what the arena held");
    is_compared_ = true;
    last_outputs_ = std::move(outputs);
  }

  const uint8_t* model_;
  size_t bytes_;
  const char* signature_;
  bool is_surveyed_ = false;
  size_t input_count_ = 0;
  uint64_t work_ = 0;
  bool has_floats_ = false;
  bool has_state_ = false;
  uint8_t filling_ = 0;
  bool is_compared_ = false;
  std::optional<std::vector<Bytes>> last_outputs_;
};

}  // namespace

int try_model(const uint8_t* model, size_t bytes) {
  OddBuffer copy(bytes, 0);
  auto* const start = static_cast<uint8_t*>(copy.data());
  std::copy_n(model, bytes, start);
  int ran = Trial(start, bytes).run();
  Model reader;
  if (reader.open(start, bytes).ok() && reader.signature_count() > 0) {
    ran += Trial(start, bytes, reader.signature_name(reader.signature_count() - 1)).run();
  }
  require(std::equal(model, model + bytes, start), "the model is only read");
  return ran;
}

}  // namespace tarn::fuzz
