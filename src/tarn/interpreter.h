// Runs a .tflite model in one arena that the caller supplies. See docs/library.md.
//
//   tarn::Interpreter interpreter;
//   tarn::Status status = interpreter.load(model, model_bytes, arena, sizeof arena);
//   if (status.ok()) status = interpreter.set_input(0, pixels, sizeof pixels);
//   if (status.ok()) status = interpreter.invoke();
//   const int8_t* scores = interpreter.output(0).as<int8_t>();
#pragma once

#include "tarn/backend.h"
#include "tarn/base/options.h"
#include "tarn/base/status.h"
#include "tarn/base/tensor.h"
#include "tarn/workers.h"

namespace tarn {

struct CompiledModel;
struct Instance;
struct Repertoire;

// In both, `data` is null for a bad index, and for a tensor that is row-fed or not yet bound.
// `as` is also null if T is not the tensor's type.
struct InputTensor : TensorInfo {
  void* data = nullptr;

  template <class T>
  T* as() const {
    return TypeOf<T>::kValue == type ? static_cast<T*>(data) : nullptr;
  }
};

struct OutputTensor : TensorInfo {
  const void* data = nullptr;

  template <class T>
  const T* as() const {
    return TypeOf<T>::kValue == type ? static_cast<const T*>(data) : nullptr;
  }
};

// Interpreters share no state. A Status's message is held by the interpreter, or after a failed
// load by the arena, and lasts until the next call. From within one of its own callbacks, the
// calls that return a Status are refused.
class Interpreter {
 public:
  constexpr Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Checks, prepares and plans the model. The model and the arena may have any alignment, and must
  // stay in place while they are loaded. A failure lists every problem that was found, and leaves
  // the interpreter empty and ready for another load.
  Status load(const void* model, size_t model_bytes, void* arena, size_t arena_bytes,
              const Options& options = {});

  // The same for a model that has only these operators. Firmware that never calls `load` then links
  // no others. The list need only last for the call.
  Status load_using(OperatorList operators, const void* model, size_t model_bytes, void* arena,
                    size_t arena_bytes, const Options& options = {});

  // Runs one inference. It may overwrite inputs that are in the arena, and setting the next inputs
  // may overwrite the outputs that are there. Bound tensors stay intact.
  Status invoke(const Callbacks& callbacks = {});

  // Gives a model that has state exactly the state that it had after its load. Inputs stay as they
  // are, and outputs may change.
  Status reset();

  // The state as bytes that mean the same in every plan and on every machine: see docs/state.md.
  // `bytes` must be at least saved_state_bytes() to save. A restore that fails changes nothing.
  size_t saved_state_bytes() const;
  Status save_state(void* to, size_t bytes);
  Status restore_state(const void* from, size_t bytes);

  size_t input_count() const;
  size_t output_count() const;
  InputTensor input(size_t index);
  OutputTensor output(size_t index) const;

  // In the next three, `data` points to the tensor's element type, or to arrays of it: uint8_t
  // pixels are refused for an int8 input. Only void* and char* are taken as plain bytes.

  // Copies a whole input in. `bytes` must be its size.
  template <class T>
  Status set_input(size_t index, const T* data, size_t bytes) {
    return set_input(index, {data, bytes, claimed_type(data)});
  }

  // With Options::bind_inputs or bind_outputs: says where the tensor is, until it is bound again.
  // `bytes` must be its size. An output overlaps no other tensor, and neither overlaps the arena.
  template <class T>
  Status bind_input(size_t index, const T* data, size_t bytes) {
    return bind_input(index, {data, bytes, claimed_type(data)});
  }
  template <class T>
  Status bind_output(size_t index, T* data, size_t bytes) {
    void* const writable = data;
    return bind_output(index, {writable, bytes, claimed_type(static_cast<const T*>(data))});
  }

  // The arena that the loaded plan needs, at any alignment. After Code::kArenaTooSmall, the size to
  // try next: exact, unless the arena was too small even to plan in.
  size_t arena_bytes() const { return arena_bytes_; }

  // Bytes that the last inference copied to and from fast memory.
  uint64_t bytes_moved() const;

 private:
  friend struct CompiledModel;

  static constexpr int32_t kAnyType = -1;

  struct Elements {
    const void* data;
    size_t bytes;
    int32_t type;
  };

  // If this doesn't compile, T is no element type: write set_input<void>(...) to give plain bytes.
  template <class T>
  static constexpr int32_t claimed_type(const T* /*data*/) {
    return static_cast<int32_t>(TypeOf<T>::kValue);
  }
  template <class T, size_t kCount>
  static constexpr int32_t claimed_type(const T (* /*rows*/)[kCount]) {
    return claimed_type(static_cast<const T*>(nullptr));
  }
  static constexpr int32_t claimed_type(const void* /*data*/) { return kAnyType; }
  static constexpr int32_t claimed_type(const char* /*data*/) { return kAnyType; }

  Status set_input(size_t index, const Elements& given);
  Status bind_input(size_t index, const Elements& given);
  Status bind_output(size_t index, const Elements& given);
  Status compile_and_load(const Repertoire& repertoire, Memory model, Memory arena,
                          const Options& options);
  // What both ways of loading share.
  Status unload();
  Status start(Instance& instance);
  Status run(bool initializes, const Callbacks& callbacks);
  Status check_state_buffer(const void* data, size_t bytes) const;
  Status check_memories(const Options& options) const;
  Status check_ready() const;
  Status check_elements(int32_t port, const Elements& given);
  Status bind(int32_t port, const Elements& given);

  Instance* instance_ = nullptr;
  // The constants, then the RAM: one block, or two for a model that was compiled ahead of time.
  Memory memories_[3] = {};
  size_t arena_bytes_ = 0;
  bool busy_ = false;
  bool is_prepared_ = false;  // The bindings are checked, and the instance's calls match them.
  char message_[126] = {};
};

}  // namespace tarn
