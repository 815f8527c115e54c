#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "board_model.h"
#include "commands.h"
#include "files.h"
#include "inputs.h"
#include "loaded_model.h"
#include "npy.h"
#include "values.h"

namespace tarn::cli {
namespace {

void print_largest(const std::vector<double>& values) {
  constexpr size_t kShown = 5;
  std::vector<size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](size_t i) { return std::isnan(values[i]) ? -HUGE_VAL : values[i]; };
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return rank(a) > rank(b); });
  order.resize(std::min(kShown, order.size()));
  fmt::print("  largest:\n");
  for (const size_t i : order) fmt::print("    [{}] {:.4g}\n", i, values[i]);
}

void print_output(size_t index, const OutputTensor& tensor) {
  constexpr size_t kShown = 16;
  fmt::print("output {} '{}': {}\n", index, printable(tensor.name), describe(tensor));
  std::vector<double> values(tensor.shape.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = real_value(tensor, tensor.data, i);

  const bool real = tensor.type == Type::kFloat32 || is_quantized(tensor.type);
  std::string line;
  for (size_t i = 0; i < std::min(kShown, values.size()); ++i) {
    line += fmt::format(" {:.{}g}", values[i], real ? 4 : 16);
  }
  fmt::print("  values:{}{}\n", line, values.size() > kShown ? " ..." : "");
  if (real && values.size() > 1) print_largest(values);
}

std::vector<Bytes> read_inputs(const Survey& survey, const RunFiles& files) {
  if (files.inputs.size() != survey.inputs.size()) {
    std::vector<std::string> expected;
    expected.reserve(survey.inputs.size());
    for (const TensorInfo& input : survey.inputs) expected.push_back(describe(input));
    refuse("expected {} input file(s) ({}), but got {}", expected.size(), fmt::join(expected, "; "),
           files.inputs.size());
  }
  if (!files.outputs.empty() && files.outputs.size() != survey.outputs.size()) {
    refuse("expected one -o for each of the model's {} output(s), but got {}",
           survey.outputs.size(), files.outputs.size());
  }
  std::vector<Bytes> inputs;
  for (size_t i = 0; i < files.inputs.size(); ++i) {
    inputs.push_back(read_input(files.inputs[i], i, survey.inputs[i], files.pixel_range));
  }
  return inputs;
}

void deliver(const std::vector<OutputTensor>& tensors, uint64_t bytes_moved,
             const Settings& settings, const RunFiles& files) {
  std::vector<OutputFile> outputs;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (files.outputs.empty()) {
      print_output(i, tensors[i]);
    } else {
      outputs.push_back({files.outputs[i], format_npy(tensors[i])});
    }
  }
  write_files(outputs);
  if (files.outputs.empty() && !settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", bytes_moved);
  }
}

void run_on_host(const Settings& settings, const RunFiles& files) {
  LoadedModel model(settings);
  const std::vector<Bytes> inputs = read_inputs(model.survey(), files);
  model.set_inputs(inputs);
  model.invoke();
  const Interpreter& interpreter = model.interpreter();
  std::vector<OutputTensor> outputs;
  for (size_t i = 0; i < interpreter.output_count(); ++i) outputs.push_back(interpreter.output(i));
  deliver(outputs, interpreter.bytes_moved(), settings, files);
}

void run_on_board(const Settings& settings, const RunFiles& files) {
  const BoardModel model(settings);
  const BoardResult result = model.run(read_inputs(model.survey(), files));
  std::vector<OutputTensor> outputs;
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    outputs.push_back({model.survey().outputs[i], result.outputs[i].data()});
  }
  deliver(outputs, result.reply.bytes_moved, settings, files);
}

}  // namespace

void run_command(const Settings& settings, const RunFiles& files) {
  (settings.on_host() ? run_on_host : run_on_board)(settings, files);
}

}  // namespace tarn::cli
