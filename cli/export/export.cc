// `tarn export`: a folder of sources that runs one model.
#include <fmt/ranges.h>

#include <algorithm>

#include "export/build_options.h"
#include "export/code.h"
#include "export/library_sources.h"
#include "export/self_test.h"
#include "support/text.h"

namespace tarn::cli {
namespace {

// The name becomes a namespace and files' names, beside Tarn's own and the C library's.
void check_name(const std::string& name) {
  constexpr std::string_view kTaken =
      " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char"
      " char8_t char16_t char32_t class compl concept const const_cast consteval constexpr"
      " constinit continue co_await co_return co_yield decltype default delete do double"
      " dynamic_cast else enum explicit export extern false float for friend goto if index inline"
      " int interpreter limits linux long loop main math mutable namespace new noexcept not"
      " not_eq nullptr operator or or_eq private protected public puts register reinterpret_cast"
      " requires return self_test_main setup short signed sizeof static static_assert static_cast"
      " std stddef stdint stdio stdlib string struct switch tarn tarn_config template this"
      " thread_local throw time true try typedef typeid typename typeof union unix unsigned using"
      " virtual void volatile wchar_t while xor xor_eq ";
  if (name.empty() || name[0] < 'a' || name[0] > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw UsageError(
        "--name takes small letters, digits and underscores, and starts with a letter");
  }
  if (kTaken.find(" " + name + " ") != std::string_view::npos) {
    throw UsageError(
        fmt::format("C++ or Tarn already uses the name '{}': try {}_model", name, name));
  }
}

std::string format_arena_sizes(const std::vector<Variant>& variants) {
  std::string text;
  for (const Variant& variant : variants) {
    if (variants.size() > 1) {
      text += variant.condition.empty()
                  ? "#else\n"
                  : fmt::format("#{}if {}\n", text.empty() ? "" : "el", variant.condition);
    }
    const std::string backend = variant.settings.backend_name();
    text += variant.survey ? fmt::format("constexpr size_t kArenaBytes = {};  // {}\n",
                                         variant.survey->sizes.arena_bytes, backend)
                           : fmt::format(
                                 "#error \"this compiler's flags select the {} back end: export "
                                 "again with its --target\"\n",
                                 backend);
  }
  return variants.size() > 1 ? text + "#endif\n" : text;
}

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

Fields loading_fields(const Settings& settings) {
  constexpr const char* kPlans[] = {"kFastestThatFits", "kSpeed", "kMemory"};
  std::string banks;
  std::string options = fmt::format("  chosen.plan = tarn::Plan::{};\n",
                                    kPlans[static_cast<int>(settings.options().plan)]);
  if (settings.backend == name_of(portable_backend()))
    options += "  chosen.backend = &tarn::portable_backend();\n";
  if (settings.row_fed) options += "  chosen.row_fed = true;\n";
  for (size_t i = 0; i < settings.fast_memory.size(); ++i) {
    if (settings.fast_memory[i] == 0) continue;
    banks += fmt::format("alignas(16) uint8_t fast_bank_{}[{}] TARN_FAST_BANK_ATTRIBUTES;\n", i,
                         settings.fast_memory[i]);
    options +=
        fmt::format("  chosen.fast_memory[{0}] = {{fast_bank_{0}, sizeof fast_bank_{0}}};\n", i);
  }
  return {{"BANKS", banks}, {"OPTIONS", options}, {"ROW_FED", settings.row_fed ? "true" : "false"}};
}

void print_summary(const std::vector<Variant>& variants, const Settings& settings,
                   const ExportOptions& options) {
  const Variant& chosen = chosen_variant(variants);
  const Survey& survey = chosen.survey.value();
  const std::string folder = printable(options.folder);
  fmt::print("wrote {}: {} bytes of model, the library cut down to it, and a self-test\n", folder,
             survey.model_bytes);
  fmt::print("arena: {} bytes on {} with the {} back end\n", survey.sizes.arena_bytes,
             settings.target, survey.backend);
  std::vector<std::string> others;
  for (const Variant& variant : variants) {
    if (variant.is_chosen || !variant.survey) continue;
    others.push_back(
        fmt::format("{} {}", variant.settings.backend_name(), variant.survey->sizes.arena_bytes));
  }
  if (!others.empty())
    fmt::print("it also compiles for these back ends, each with its own arena: {}\n",
               fmt::join(others, ", "));
  fmt::print("its README.md says how to run the self-test, and how to add it to firmware\n");
}

}  // namespace

void export_command(const Settings& settings, const ExportOptions& options) {
  check_name(options.name);
  settings.options();  // Wrong usage comes before any refusal.
  const Bytes model = read_model(settings);
  const std::vector<Variant> variants = plan_variants(model, settings);
  const Variant& chosen = chosen_variant(variants);
  if (!settings.backend.empty() && settings.backend != chosen.settings.backend_name()) {
    throw UsageError(fmt::format(
        "the {} back end needs Highway, so it can't be exported: link the library instead",
        settings.backend));
  }
  const Survey& survey = chosen.survey.value();

  Fields fields{
      {"NAME", options.name},
      {"VERSION", TARN_VERSION},
      {"SOURCE", format_literal(std::filesystem::path(settings.model_path).filename().string())},
      {"MODEL_BYTES", std::to_string(model.size())},
      {"MODEL", format_elements(model)},
      {"ARENA_SIZES", format_arena_sizes(variants)},
      {"PORTS", format_ports("Input", survey.inputs) + format_ports("Output", survey.outputs)}};
  fields.merge(loading_fields(settings));
  fields.merge(make_self_test(settings, options));

  std::vector<OutputFile> files = library_sources();
  files.push_back({"tarn_config.h", bytes_of(format_build_options(variants, settings))});
  for (const std::string name : {"model.h", "model.cc", "model_data.cc", "model_self_test.cc",
                                 "self_test_main.cc", "CMakeLists.txt", "README.md"}) {
    const std::string path =
        starts_with(name, "model") ? options.name + name.substr(sizeof "model" - 1) : name;
    files.push_back({path, bytes_of(fill_template(name + ".in", fields))});
  }
  write_folder(options.folder, std::move(files));
  print_summary(variants, settings, options);
}

}  // namespace tarn::cli
