#include "tarn/c_api.h"

#include "tarn/base/bad_argument.h"
#include "tarn/base/basics.h"
#include "tarn/interpreter.h"

namespace tarn {
namespace {

// The C constants are cast to and from the C++ ones.
template <class Enum>
constexpr bool same(Enum value, int32_t constant) {
  return static_cast<int32_t>(value) == constant;
}
static_assert(same(Code::kOk, TARN_OK) && same(Code::kInvalidArgument, TARN_INVALID_ARGUMENT) &&
              same(Code::kInvalidModel, TARN_INVALID_MODEL) &&
              same(Code::kUnsupported, TARN_UNSUPPORTED) &&
              same(Code::kArenaTooSmall, TARN_ARENA_TOO_SMALL) &&
              same(Code::kInvalidInput, TARN_INVALID_INPUT) &&
              same(Code::kCancelled, TARN_CANCELLED));
static_assert(same(Type::kFloat32, TARN_FLOAT32) && same(Type::kInt8, TARN_INT8) &&
              same(Type::kUint8, TARN_UINT8) && same(Type::kInt16, TARN_INT16) &&
              same(Type::kInt32, TARN_INT32) && same(Type::kInt64, TARN_INT64) &&
              same(Type::kBool, TARN_BOOL) && same(Type::kUint32, TARN_UINT32) &&
              same(Type::kUint64, TARN_UINT64));
static_assert(same(Plan::kFastestThatFits, TARN_PLAN_FASTEST_THAT_FITS) &&
              same(Plan::kSpeed, TARN_PLAN_SPEED) && same(Plan::kMemory, TARN_PLAN_MEMORY));
static_assert(sizeof(TarnTensor::dims) == sizeof(Shape::dims));
static_assert(sizeof(TarnOptions::fast_memory) == sizeof(Options::fast_memory));

constexpr Status kNotLoaded = bad_argument("no model is loaded");
constexpr Status kNullResult = bad_argument("the pointer for the result is null");

// What TarnInterpreter::opaque holds.
struct State {
  Interpreter interpreter;
  const void* model = nullptr;  // Null unless one is loaded.
  size_t model_bytes = 0;
  const void* arena = nullptr;
  bool has_outputs = false;

  static void* operator new(size_t /*bytes*/, TarnInterpreter* holder) { return holder->opaque; }
};
static_assert(sizeof(State) <= sizeof(TarnInterpreter::opaque) &&
              alignof(State) <= alignof(TarnInterpreter));

TarnStatus to_c(const Status& status) {
  return {static_cast<TarnCode>(status.code()), status.message()};
}

// A core with no atomic instructions still catches a call from a callback.
uintptr_t exchange(uintptr_t* word, uintptr_t value) {
#if __GCC_ATOMIC_POINTER_LOCK_FREE == 2
  return __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL);
#else
  swap(*word, value);
  return value;
#endif
}

// Runs `call` with the interpreter to itself. The seal comes from the interpreter's address, so
// zeros, noise and a copy all lack it, and start empty.
template <class Call>
TarnStatus with_state(TarnInterpreter* holder, Call call) {
  if (holder == nullptr) return to_c(bad_argument("the interpreter pointer is null"));
  const uintptr_t idle = reinterpret_cast<uintptr_t>(holder) ^ 0x5441524E;
  const uintptr_t busy = ~idle;
  const uintptr_t seal = exchange(&holder->seal, busy);
  if (seal == busy) {
    return {TARN_BUSY, bad_argument("the interpreter is in use by another call").message()};
  }
  if (seal != idle) new (holder) State;
  const Status status = call(*__builtin_launder(reinterpret_cast<State*>(holder->opaque)));
  exchange(&holder->seal, idle);
  return to_c(status);
}

Status check_apart(const TarnInterpreter* holder, const void* data, size_t bytes) {
  if (!overlap(holder, sizeof *holder, data, bytes)) return {};
  return bad_argument("a buffer overlaps the interpreter");
}

Status load_into(State& state, const TarnInterpreter* holder, const void* model, size_t model_bytes,
                 Memory arena, const TarnOptions& given) {
  if (given.plan < 0 || given.plan > TARN_PLAN_MEMORY) return bad_argument("the plan is unknown");
  TARN_TRY(check_apart(holder, model, model_bytes));
  TARN_TRY(check_apart(holder, arena.data, arena.bytes));
  Options options;
  options.plan = static_cast<Plan>(given.plan);
  options.row_fed = given.row_fed;
  options.bind_inputs = given.bind_inputs;
  options.bind_outputs = given.bind_outputs;
  options.signature = given.signature;
  if (given.slow_memory_cycles != 0) options.slow_memory_cycles = given.slow_memory_cycles;
  for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
    const auto& memory = given.fast_memory[bank];
    TARN_TRY(check_apart(holder, memory.data, memory.bytes));
    options.fast_memory[bank] = {memory.data, memory.bytes};
  }
  Workers workers(1, nullptr, nullptr, nullptr);
  if (const TarnWorkers* const lent = given.workers) {
    if (lent->planner == nullptr) return bad_argument("the workers must come from tarn_workers");
    workers = {lent->count, lent->run, lent->context,
               static_cast<const WorkerPlanner*>(lent->planner)};
    workers.fork_cycles = lent->fork_cycles;
    options.workers = &workers;
  }
  TARN_TRY(state.interpreter.load(model, model_bytes, arena.data, arena.bytes, options));
  state.model = model;
  state.model_bytes = model_bytes;
  state.arena = arena.data;
  return {};
}

enum class Side : uint8_t { kInput, kOutput };

TarnTensor to_c(const TensorInfo& info, const void* data) {
  TarnTensor tensor = {};
  tensor.name = info.name;
  tensor.type = static_cast<TarnType>(info.type);
  tensor.rank = info.shape.rank;
  memcpy(tensor.dims, info.shape.dims, sizeof(int32_t) * info.shape.rank);
  tensor.scale = info.quantization.scale;
  tensor.zero_point = info.quantization.zero_point;
  tensor.bytes = info.bytes;
  tensor.data = const_cast<void*>(data);
  return tensor;
}

Status find(State& state, Side side, size_t index, TarnTensor* tensor) {
  Interpreter& interpreter = state.interpreter;
  if (state.model == nullptr) return kNotLoaded;
  if (side == Side::kInput) {
    if (index >= interpreter.input_count())
      return bad_argument("the model has no input with this index");
    const InputTensor input = interpreter.input(index);
    *tensor = to_c(input, input.data);
  } else {
    if (index >= interpreter.output_count()) {
      return bad_argument("the model has no output with this index");
    }
    const OutputTensor output = interpreter.output(index);
    *tensor = to_c(output, output.data);
  }
  return {};
}

TarnStatus describe(TarnInterpreter* holder, Side side, size_t index, TarnTensor* tensor) {
  if (tensor == nullptr) return to_c(kNullResult);
  *tensor = {};
  tensor->name = "";
  return with_state(holder, [&](State& state) { return find(state, side, index, tensor); });
}

// Runs `call` if the caller's buffer has the tensor's type.
template <class Call>
TarnStatus with_buffer(TarnInterpreter* holder, Side side, size_t index, TarnType type,
                       const void* data, size_t bytes, Call call) {
  return with_state(holder, [&](State& state) {
    TarnTensor tensor = {};
    TARN_TRY(find(state, side, index, &tensor));
    if (type != tensor.type) return bad_argument("the tensor has another element type");
    TARN_TRY(check_apart(holder, data, min(bytes, tensor.bytes)));
    return call(state, tensor);
  });
}

Status copy_output(const State& state, const TarnTensor& tensor, void* data, size_t bytes) {
  if (data == nullptr && bytes > 0) return bad_argument("the data pointer is null");
  if (bytes != tensor.bytes) return bad_argument("the output has another size in bytes");
  if (overlap(data, bytes, state.arena, state.interpreter.arena_bytes()) ||
      overlap(data, bytes, state.model, state.model_bytes)) {
    return bad_argument("the buffer overlaps the arena or the model");
  }
  if (!state.has_outputs) return bad_argument("there are no outputs yet: invoke first");
  if (bytes > 0) memmove(data, tensor.data, bytes);
  return {};
}

}  // namespace
}  // namespace tarn

using tarn::Side;
using tarn::State;

TarnWorkers tarn_workers(int32_t count, TarnRunTasks run, void* context) {
  const tarn::Workers workers(count, run, context);
  return {count, run, context, workers.fork_cycles, workers.planner};
}

TarnStatus tarn_load(TarnInterpreter* interpreter, const void* model, size_t model_bytes,
                     void* arena, size_t arena_bytes, const TarnOptions* options) {
  return tarn::with_state(interpreter, [&](State& /*earlier*/) {
    return tarn::load_into(*new (interpreter) State, interpreter, model, model_bytes,
                           {arena, arena_bytes}, options != nullptr ? *options : TarnOptions{});
  });
}

TarnStatus tarn_invoke(TarnInterpreter* interpreter, const TarnCallbacks* callbacks) {
  tarn::Callbacks converted;
  if (callbacks != nullptr) {
    converted.keep_going = callbacks->keep_going;
    converted.feed_row = callbacks->feed_row;
    converted.context = callbacks->context;
  }
  return tarn::with_state(interpreter, [&](State& state) {
    const tarn::Status status = state.interpreter.invoke(converted);
    state.has_outputs = status.ok();
    return status;
  });
}

TarnStatus tarn_reset(TarnInterpreter* interpreter) {
  return tarn::with_state(interpreter, [](State& state) {
    state.has_outputs = false;
    return state.interpreter.reset();
  });
}

TarnStatus tarn_saved_state_bytes(TarnInterpreter* interpreter, size_t* bytes) {
  if (bytes == nullptr) return tarn::to_c(tarn::kNullResult);
  *bytes = 0;
  return tarn::with_state(interpreter, [&](const State& state) {
    *bytes = state.interpreter.saved_state_bytes();
    return state.model == nullptr ? tarn::kNotLoaded : tarn::Status{};
  });
}

TarnStatus tarn_save_state(TarnInterpreter* interpreter, void* to, size_t bytes) {
  return tarn::with_state(interpreter, [&](State& state) {
    TARN_TRY(tarn::check_apart(interpreter, to, bytes));
    return state.interpreter.save_state(to, bytes);
  });
}

TarnStatus tarn_restore_state(TarnInterpreter* interpreter, const void* from, size_t bytes) {
  return tarn::with_state(interpreter, [&](State& state) {
    TARN_TRY(state.interpreter.restore_state(from, bytes));
    state.has_outputs = false;
    return tarn::Status{};
  });
}

TarnStatus tarn_info(TarnInterpreter* interpreter, TarnInfo* info) {
  if (info == nullptr) return tarn::to_c(tarn::kNullResult);
  *info = {0, 0, 0, ""};
  return tarn::with_state(interpreter, [&](const State& state) {
    *info = {state.interpreter.input_count(), state.interpreter.output_count(),
             state.interpreter.arena_bytes(), tarn::name_of(tarn::fastest_backend())};
    return tarn::Status{};
  });
}

TarnStatus tarn_input(TarnInterpreter* interpreter, size_t index, TarnTensor* tensor) {
  return tarn::describe(interpreter, Side::kInput, index, tensor);
}

TarnStatus tarn_output(TarnInterpreter* interpreter, size_t index, TarnTensor* tensor) {
  return tarn::describe(interpreter, Side::kOutput, index, tensor);
}

TarnStatus tarn_set_input(TarnInterpreter* interpreter, size_t index, TarnType type,
                          const void* data, size_t bytes) {
  const auto set = [&](State& state, const TarnTensor& /*tensor*/) {
    const tarn::Status status = state.interpreter.set_input(index, data, bytes);
    if (status.ok()) state.has_outputs = false;
    return status;
  };
  return tarn::with_buffer(interpreter, Side::kInput, index, type, data, bytes, set);
}

TarnStatus tarn_get_output(TarnInterpreter* interpreter, size_t index, TarnType type, void* data,
                           size_t bytes) {
  const auto get = [&](const State& state, const TarnTensor& tensor) {
    return tarn::copy_output(state, tensor, data, bytes);
  };
  return tarn::with_buffer(interpreter, Side::kOutput, index, type, data, bytes, get);
}

TarnStatus tarn_bind_input(TarnInterpreter* interpreter, size_t index, TarnType type,
                           const void* data, size_t bytes) {
  const auto bind = [&](State& state, const TarnTensor& /*tensor*/) {
    return state.interpreter.bind_input(index, data, bytes);
  };
  return tarn::with_buffer(interpreter, Side::kInput, index, type, data, bytes, bind);
}

TarnStatus tarn_bind_output(TarnInterpreter* interpreter, size_t index, TarnType type, void* data,
                            size_t bytes) {
  const auto bind = [&](State& state, const TarnTensor& /*tensor*/) {
    const tarn::Status status = state.interpreter.bind_output(index, data, bytes);
    if (status.ok()) state.has_outputs = false;
    return status;
  };
  return tarn::with_buffer(interpreter, Side::kOutput, index, type, data, bytes, bind);
}
