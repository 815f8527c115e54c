#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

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

void check_counts(Interpreter& interpreter, const RunFiles& files) {
  if (files.inputs.size() != interpreter.input_count()) {
    std::vector<std::string> expected;
    for (size_t i = 0; i < interpreter.input_count(); ++i) {
      expected.push_back(describe(interpreter.input(i)));
    }
    refuse("expected {} input file(s) ({}), but got {}", expected.size(), fmt::join(expected, "; "),
           files.inputs.size());
  }
  if (!files.outputs.empty() && files.outputs.size() != interpreter.output_count()) {
    refuse("expected one -o for each of the model's {} output(s), but got {}",
           interpreter.output_count(), files.outputs.size());
  }
}

}  // namespace

void run_command(const Settings& settings, const RunFiles& files) {
  LoadedModel model(settings);
  Interpreter& interpreter = model.interpreter();
  check_counts(interpreter, files);
  std::vector<Bytes> inputs;
  for (size_t i = 0; i < files.inputs.size(); ++i) {
    inputs.push_back(read_input(files.inputs[i], i, interpreter.input(i), files.pixel_range));
  }
  model.set_inputs(inputs);
  model.invoke();

  std::vector<OutputFile> outputs;
  for (size_t i = 0; i < interpreter.output_count(); ++i) {
    if (files.outputs.empty()) {
      print_output(i, interpreter.output(i));
    } else {
      outputs.push_back({files.outputs[i], format_npy(interpreter.output(i))});
    }
  }
  write_files(outputs);
  if (files.outputs.empty() && !settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", interpreter.bytes_moved());
  }
}

}  // namespace tarn::cli
