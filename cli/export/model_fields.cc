#include "export/model_fields.h"

#include "export/code.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

std::string format_ports(const char* role, const std::vector<TensorInfo>& tensors) {
  std::string text;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const TensorInfo& tensor = tensors[i];
    text += fmt::format("// {} {} is {}: {}.\n", role, i, format_literal(tensor.name),
                        describe(tensor));
    text += fmt::format("constexpr size_t k{}{}Bytes = {};\n", role, i, tensor.bytes);
    if (is_quantized(tensor.type)) {
      text += fmt::format("constexpr tarn::Quantization k{}{}Quantization{{{:#}F, {}}};\n", role, i,
                          tensor.quantization.scale, tensor.quantization.zero_point);
    }
    text += "\n";
  }
  return text;
}

// The count and the cost of a fork settle the arena, so only the hook is the firmware's to give.
Fields worker_fields(const Settings& settings) {
  if (settings.cores() == 1)
    return {{"WORKERS_H", ""}, {"WORKERS_CC", ""}, {"PLANNED_WORKERS", ""}};
  const Fields fields{
      {"CORES", std::to_string(settings.cores())},
      {"FORK_CYCLES", std::to_string(settings.workers.fork_cycles)},
      {"LOAD", settings.compiled
                   ? "load(interpreter, {own_arena, sizeof own_arena}, chosen)"
                   : "interpreter.load(kModel, kModelBytes, arena, sizeof arena, chosen)"}};
  return {{"WORKERS_H", fill_template("workers/declarations.in", fields)},
          {"PLANNED_WORKERS", fill_template("workers/planned.in", fields)},
          {"WORKERS_CC", fill_template("workers/load.in", fields)}};
}

Fields loading_fields(const Settings& settings) {
  constexpr const char* kPlans[] = {"kFastestThatFits", "kSpeed", "kMemory"};
  std::string banks;
  std::string options = fmt::format("  chosen.plan = tarn::Plan::{};\n",
                                    kPlans[static_cast<int>(settings.options().plan)]);
  // A compiled model has no table of a back end to link.
  if (!settings.compiled && settings.backend == name_of(portable_backend()))
    options += "  chosen.backend = &tarn::portable_backend();\n";
  if (!settings.compiled && !settings.signature.empty())
    options += fmt::format("  chosen.signature = {};\n", format_literal(settings.signature));
  if (!settings.compiled && !settings.input_shapes.empty()) {
    options += "  static constexpr tarn::Shape kInputShapes[] = {\n";
    for (const Shape& shape : settings.input_shapes) {
      options +=
          fmt::format("      {{{}}},\n", fmt::join(shape.dims, shape.dims + shape.rank, ", "));
    }
    options += fmt::format(
        "  }};\n  chosen.input_shapes = kInputShapes;\n  chosen.input_shape_count = {};\n",
        settings.input_shapes.size());
  }
  if (settings.cores() > 1) options += "  chosen.workers = &kPlannedWorkers;\n";
  if (settings.row_fed) options += "  chosen.row_fed = true;\n";
  if (settings.bind_inputs) options += "  chosen.bind_inputs = true;\n";
  if (settings.bind_outputs) options += "  chosen.bind_outputs = true;\n";
  if (settings.cache_line_bytes != 0) {
    options += fmt::format("  chosen.cache_line_bytes = {};\n", settings.cache_line_bytes);
  }
  if (settings.slow_memory_cycles != kPsramCycles) {
    options += fmt::format("  chosen.slow_memory_cycles = {};\n", settings.slow_memory_cycles);
  }
  for (size_t i = 0; i < settings.fast_memory.size(); ++i) {
    if (settings.fast_memory[i] == 0) continue;
    banks += fmt::format("alignas({}) uint8_t fast_bank_{}[{}] TARN_FAST_BANK_ATTRIBUTES;\n",
                         std::max(settings.cache_line_bytes, 16U), i, settings.fast_memory[i]);
    options +=
        fmt::format("  chosen.fast_memory[{0}] = {{fast_bank_{0}, sizeof fast_bank_{0}}};\n", i);
  }
  return {{"BANKS", banks}, {"OPTIONS", options}, {"ROW_FED", settings.row_fed ? "true" : "false"}};
}

// Statements that give the self-test's bound tensors somewhere to lie.
std::string format_bindings(const std::string& name, const char* role, const char* constant,
                            const std::vector<TensorInfo>& tensors, size_t first) {
  std::string text;
  for (size_t i = first; i < tensors.size(); ++i) {
    text += fmt::format(
        "  alignas(8) static char {1}_{3}[{0}::k{2}{3}Bytes + 1];\n"
        "  if (status.ok()) status = interpreter.bind_{1}({3}, {1}_{3}, {0}::k{2}{3}Bytes);\n",
        name, role, constant, i);
  }
  return text;
}

}  // namespace

Fields model_fields(const std::string& name, const Settings& settings, const Survey& survey) {
  Fields fields{
      {"NAME", name},
      {"VERSION", TARN_VERSION},
      {"SOURCE", format_literal(std::filesystem::path(settings.model_path).filename().string())},
      {"PORTS", format_ports("Input", survey.inputs) + format_ports("Output", survey.outputs)},
      {"MESSAGES", settings.small_code ? "0" : "1"},
      {"SMALL_CODE", settings.small_code ? "1" : "0"},
      {"OPTIMISE",
       fill_template("optimise.cmake.in", {{"LEVEL", settings.small_code ? "-Os" : "-O2"}})}};
  fields.merge(loading_fields(settings));
  fields.merge(worker_fields(settings));
  std::string& bindings = fields["BINDINGS"];
  if (settings.bind_inputs) {
    bindings += format_bindings(name, "input", "Input", survey.inputs, settings.row_fed ? 1 : 0);
  }
  if (settings.bind_outputs)
    bindings += format_bindings(name, "output", "Output", survey.outputs, 0);
  return fields;
}

OutputFile fill_file(const std::string& template_name, const Fields& fields) {
  std::string path = std::filesystem::path(template_name).filename();
  if (starts_with(path, "model")) path.replace(0, sizeof "model" - 1, fields.at("NAME"));
  return {path, bytes_of(fill_template(template_name + ".in", fields))};
}

}  // namespace tarn::cli
