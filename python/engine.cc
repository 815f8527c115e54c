// A loaded model. Python never sees its arena: inputs are copied in, and outputs out.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "bridge.h"
#include "model_file.h"
#include "tarn/interpreter.h"
#include "threads.h"

namespace tarn::python {
namespace {

// Enough to plan most models in, or to list a refused one's problems.
constexpr size_t kFirstArenaBytes = 1 << 16;

class Engine {
 public:
  Engine(nb::bytes model, Plan plan, const std::optional<std::string>& backend,
         std::optional<std::string> signature,
         const std::vector<std::vector<int32_t>>& input_shapes, std::vector<int32_t> extra_outputs,
         int32_t thread_count)
      : model_(std::move(model)),
        signature_(std::move(signature)),
        extra_outputs_(std::move(extra_outputs)),
        threads_(thread_count) {
    options_.workers = &threads_.workers;
    options_.extra_outputs = extra_outputs_.data();
    options_.extra_output_count = extra_outputs_.size();
    for (const std::vector<int32_t>& dims : input_shapes) input_shapes_.push_back(shape_of(dims));
    options_.input_shapes = input_shapes_.data();
    options_.input_shape_count = input_shapes_.size();
    options_.signature = signature_ ? signature_->c_str() : nullptr;
    options_.plan = plan;
    options_.backend = &backend_named(backend);
    load();
    for (size_t i = 0; i < interpreter_.input_count(); ++i) {
      inputs_.push_back(interpreter_.input(i));
    }
    for (size_t i = 0; i < interpreter_.output_count(); ++i) {
      outputs_.push_back(interpreter_.output(i));
    }
  }

  const char* backend() const { return name_of(*options_.backend); }
  size_t arena_bytes() const { return interpreter_.arena_bytes(); }

  nb::tuple tensors() const {
    std::vector<Shape> shapes;
    shapes.reserve(inputs_.size() + outputs_.size());
    for (const TensorInfo& input : inputs_) shapes.push_back(input.shape);
    for (const TensorInfo& output : outputs_) shapes.push_back(output.shape);
    return describe_ports(model_, signature_, shapes);
  }

  nb::list run(const std::vector<InputArray>& inputs, uint32_t max_iterations) {
    if (inputs.size() != inputs_.size()) throw nb::value_error("the number of inputs is wrong");
    std::vector<NewArray> outputs;
    outputs.reserve(outputs_.size());
    for (const OutputTensor& tensor : outputs_) outputs.emplace_back(tensor.type, tensor.shape);

    call([&] { return infer(inputs, outputs, max_iterations); });

    nb::list result;
    for (const NewArray& output : outputs) result.append(output.array);
    return result;
  }

  void reset() {
    call([&] { return interpreter_.reset(); });
  }

  nb::bytes save_state() {
    std::vector<uint8_t> state(interpreter_.saved_state_bytes());
    call([&] { return interpreter_.save_state(state.data(), state.size()); });
    return nb::bytes(state.data(), state.size());
  }

  void restore_state(const nb::bytes& state) {
    const void* const data = state.data();
    const size_t bytes = state.size();
    call([&] { return interpreter_.restore_state(data, bytes); });
  }

 private:
  // Gives `work` the interpreter to itself, while other Python threads run.
  template <class Work>
  void call(Work work) {
    std::array<char, 256> message;
    require(without_gil([&] {
      const std::lock_guard lock(mutex_);
      threads_.forget_parents_pool();
      const Status status = work();
      if (status.ok()) return status;
      // The next thread's call may overwrite the interpreter's message.
      std::snprintf(message.data(), message.size(), "%s", status.message());
      return Status{status.code(), message.data()};
    }));
  }

  void load() {
    const void* const model = model_.data();
    const size_t model_bytes = model_.size();
    for (size_t bytes = kFirstArenaBytes;; bytes = interpreter_.arena_bytes()) {
      arena_.reset(new uint8_t[bytes]);
      const Status status = without_gil(
          [&] { return interpreter_.load(model, model_bytes, arena_.get(), bytes, options_); });
      if (status.code() != Code::kArenaTooSmall || interpreter_.arena_bytes() <= bytes) {
        return require(status);
      }
    }
  }

  Status infer(const std::vector<InputArray>& inputs, const std::vector<NewArray>& outputs,
               uint32_t max_iterations) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      TARN_TRY(interpreter_.set_input(i, inputs[i].data(), inputs[i].nbytes()));
    }
    Callbacks callbacks;
    callbacks.max_iterations = max_iterations;
    TARN_TRY(interpreter_.invoke(callbacks));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs_[i].bytes > 0) std::memcpy(outputs[i].data, outputs_[i].data, outputs_[i].bytes);
    }
    return {};
  }

  nb::bytes model_;
  std::optional<std::string> signature_;
  std::vector<int32_t> extra_outputs_;
  std::vector<Shape> input_shapes_;
  Threads threads_;
  Options options_;
  std::unique_ptr<uint8_t[]> arena_;
  Interpreter interpreter_;
  std::vector<InputTensor> inputs_;
  std::vector<OutputTensor> outputs_;
  std::mutex mutex_;  // Taken only without the GIL, so the two can't deadlock.
};

}  // namespace

void add_engine(nb::module_& module) {
  nb::enum_<Plan>(module, "Plan").value("speed", Plan::kSpeed).value("memory", Plan::kMemory);
  nb::class_<Engine>(module, "Engine")
      .def(nb::init<nb::bytes, Plan, const std::optional<std::string>&, std::optional<std::string>,
                    const std::vector<std::vector<int32_t>>&, std::vector<int32_t>, int32_t>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg(),
           nb::arg())
      .def_prop_ro("backend", &Engine::backend)
      .def_prop_ro("arena_bytes", &Engine::arena_bytes)
      .def("tensors", &Engine::tensors)
      .def("run", &Engine::run)
      .def("reset", &Engine::reset)
      .def("save_state", &Engine::save_state)
      .def("restore_state", &Engine::restore_state);
}

}  // namespace tarn::python
