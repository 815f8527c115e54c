#include "tarn/compiler/tflite/model.h"
#include "tensorflow/lite/micro/micro_interpreter.h"

namespace tflite {

struct MicroInterpreter::Port {
  TfLiteTensor tensor;
  TfLiteIntArray dims;

  void describe(const tarn::TensorInfo& info, const void* data) {
    // In the order of tarn::Type.
    constexpr TfLiteType kTypes[] = {kTfLiteFloat32, kTfLiteInt8,   kTfLiteUInt8,
                                     kTfLiteInt16,   kTfLiteInt32,  kTfLiteInt64,
                                     kTfLiteBool,    kTfLiteUInt32, kTfLiteUInt64};
    static_assert(sizeof dims.data / sizeof *dims.data == tarn::kMaxRank);
    dims.size = info.shape.rank;
    for (int32_t axis = 0; axis < tarn::kMaxRank; ++axis) dims.data[axis] = info.shape[axis];
    tensor = {kTypes[static_cast<size_t>(info.type)],
              {const_cast<void*>(data)},
              &dims,
              {},
              info.bytes,
              info.name,
              {}};
    if (tarn::is_quantized(info.type)) {
      tensor.params = {info.quantization.scale, info.quantization.zero_point};
    }
  }
};

namespace {

// Reads the file itself, for what a program may ask before the model is loaded. A file that can't
// be opened has nothing, and loading it says why.
class Outline {
 public:
  Outline(const void* data, size_t bytes, const tarn::Options& options) {
    is_open_ = model_.open(data, bytes).ok();
    if (is_open_ && options.signature != nullptr) {
      is_open_ = model_.select_signature(options.signature, &main_, unused_) == tarn::Code::kOk;
    }
  }

  size_t input_count() const { return is_open_ ? model_.inputs().size : 0; }
  size_t output_count() const { return is_open_ ? model_.outputs().size : 0; }

  // Operators are numbered through the main subgraph, and then through the others in order.
  const char* operator_name(int32_t index) {
    model_.select(main_);
    for (int32_t next = 0; index >= model_.operator_count(); ++next) {
      if (next == main_) continue;
      index -= model_.operator_count();
      model_.select(next);
    }
    tarn::StoredOperator op;
    model_.read_operator(index, &op, unused_);
    return op.is_custom() ? op.custom_name : tarn::builtin_name(op.code);
  }

 private:
  tarn::Model model_;
  int32_t main_ = 0;
  bool is_open_ = false;
  char unused_text_[4];
  tarn::Text unused_{unused_text_, sizeof unused_text_};
};

// Turns Tarn's "now it is this operator's turn" into a profiler's events.
class Events {
 public:
  Events(MicroProfilerInterface& profiler, Outline& outline)
      : profiler_(profiler), outline_(outline) {}

  static void begin(void* self, int32_t operator_index) {
    auto& events = *static_cast<Events*>(self);
    events.end();
    if (operator_index < 0) return;
    const char* const name = events.outline_.operator_name(operator_index);
    events.handle_ = events.profiler_.BeginEvent(name == nullptr ? "" : name);
    events.is_open_ = true;
  }

  void end() {
    if (is_open_) profiler_.EndEvent(handle_);
    is_open_ = false;
  }

 private:
  MicroProfilerInterface& profiler_;
  Outline& outline_;
  uint32_t handle_ = 0;
  bool is_open_ = false;
};

// Apart, so that an inference with no profiler needs no more stack than Tarn's own.
TARN_NOINLINE tarn::Status invoke_profiled(tarn::Interpreter& interpreter, const ModelFile& model,
                                           const tarn::Options& options,
                                           MicroProfilerInterface& profiler) {
  Outline outline(model.data(), model.bytes(), options);
  Events events(profiler, outline);
  tarn::Callbacks callbacks;
  callbacks.on_operator = Events::begin;
  callbacks.context = &events;
  const tarn::Status status = interpreter.invoke(callbacks);
  events.end();
  return status;
}

TfLiteStatus report(const tarn::Status& status) {
  if (status.ok()) return kTfLiteOk;
  if (TARN_MESSAGES) {
    MicroPrintf("Tarn: %s", status.message());
  } else {
    MicroPrintf("Tarn: error %d", static_cast<int>(status.code()));
  }
  return kTfLiteError;
}

}  // namespace

// Tarn refuses a model that overlaps its other memories, so a trusted one ends before the next.
size_t MicroInterpreter::model_bytes() const {
  size_t bytes = model_.bytes();
  if (!model_.is_trusted()) return bytes;
  const auto end_before = [&](const void* block) {
    const uintptr_t distance =
        reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(model_.data());
    bytes = tarn::min<uintptr_t>(bytes, distance);
  };
  end_before(this);
  end_before(arena_.data);
  for (const tarn::Memory& bank : options_.fast_memory) end_before(bank.data);
  return bytes;
}

TfLiteStatus MicroInterpreter::AllocateTensors() {
  if (is_loaded()) return kTfLiteOk;
  if (allocator_ != nullptr) arena_ = allocator_->rest();
  const size_t inputs = inputs_size();
  const size_t ports = inputs + outputs_size();
  const uint64_t port_bytes = uint64_t{ports} * sizeof(Port) + alignof(Port) - 1;
  const size_t room =
      arena_.bytes - static_cast<size_t>(tarn::min<uint64_t>(port_bytes, arena_.bytes));
  const tarn::Status status = interpreter_.load_using(resolver_.operators(), model_.data(),
                                                      model_bytes(), arena_.data, room, options_);
  const size_t bytes = interpreter_.arena_bytes() + static_cast<size_t>(port_bytes);
  if (status.code() == tarn::Code::kArenaTooSmall) {
    // Tarn's own message leaves out the ports.
    MicroPrintf("Tarn: the arena is too small: it has %lu bytes, so try %lu",
                static_cast<unsigned long>(arena_.bytes), static_cast<unsigned long>(bytes));
    return kTfLiteError;
  }
  TF_LITE_ENSURE_STATUS(report(status));

  ports_ = reinterpret_cast<Port*>(tarn::align_up(
      static_cast<uint8_t*>(arena_.data) + interpreter_.arena_bytes(), alignof(Port)));
  for (size_t i = 0; i < ports; ++i) {
    if (i < inputs) {
      const tarn::InputTensor tensor = interpreter_.input(i);
      ports_[i].describe(tensor, tensor.data);
    } else {
      const tarn::OutputTensor tensor = interpreter_.output(i - inputs);
      ports_[i].describe(tensor, tensor.data);
    }
  }
  used_bytes_ = bytes;
  if (allocator_ != nullptr) allocator_->used_bytes_ += bytes;
  return kTfLiteOk;
}

TfLiteStatus MicroInterpreter::Invoke() {
  TF_LITE_ENSURE_STATUS(AllocateTensors());
  return report(profiler_ == nullptr ? interpreter_.invoke()
                                     : invoke_profiled(interpreter_, model_, options_, *profiler_));
}

TfLiteStatus MicroInterpreter::Reset() {
  return is_loaded() ? report(interpreter_.reset()) : kTfLiteOk;
}

TARN_NOINLINE size_t MicroInterpreter::inputs_size() const {
  if (is_loaded()) return interpreter_.input_count();
  return Outline(model_.data(), model_bytes(), options_).input_count();
}

TARN_NOINLINE size_t MicroInterpreter::outputs_size() const {
  if (is_loaded()) return interpreter_.output_count();
  return Outline(model_.data(), model_bytes(), options_).output_count() +
         options_.extra_output_count;
}

TfLiteTensor* MicroInterpreter::find_port(size_t first, size_t count, size_t index) {
  if (is_loaded() && index < count) return &ports_[first + index].tensor;
  MicroPrintf(is_loaded() ? "Tarn: the model has no input or output with this index"
                          : "Tarn: there are no tensors until AllocateTensors succeeds");
  return nullptr;
}

TfLiteTensor* MicroInterpreter::input(size_t index) {
  return find_port(0, interpreter_.input_count(), index);
}

TfLiteTensor* MicroInterpreter::output(size_t index) {
  return find_port(interpreter_.input_count(), interpreter_.output_count(), index);
}

}  // namespace tflite
