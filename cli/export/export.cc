// `tarn export`: a folder of sources that runs one model.
#include <fmt/ranges.h>

#include <algorithm>

#include "export/arduino_library.h"
#include "export/build_options.h"
#include "export/code.h"
#include "export/compiled_folder.h"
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
      " std stddef stdint stdio stdlib string struct switch tarn tarn_config tarn_runtime template "
      "this"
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
}

void write_export(const Settings& settings, const ExportOptions& options, const std::string& kind,
                  Fields fields, std::vector<OutputFile> files) {
  fields.merge(make_self_test(settings, options));
  files.push_back(fill_file("model_self_test.cc", fields));
  if (settings.cores() > 1) {
    for (OutputFile& hook : copy_worker_hooks()) files.push_back(std::move(hook));
  }
  if (options.arduino) {
    files = as_arduino_library(std::move(files), fields);
  } else {
    files.push_back(fill_file("self_test_main.cc", fields));
    files.push_back(fill_file(kind + "/CMakeLists.txt", fields));
    files.push_back(fill_file(kind + "/README.md", fields));
  }
  write_folder(options.folder, std::move(files));
}

// The model's file, and a library that loads it on the device.
void export_loaded(const Bytes& model, const Settings& settings, const ExportOptions& options) {
  const std::vector<Variant> variants = plan_variants(model, settings);
  const Variant& chosen = chosen_variant(variants);
  if (!settings.backend.empty() && settings.backend != chosen.settings.backend_name()) {
    refuse_highway(settings.backend);
  }
  Fields fields = model_fields(options.name, settings, chosen.survey.value());
  fields["MODEL_BYTES"] = std::to_string(model.size());
  fields["MODEL"] = format_elements(model);
  fields["ARENA_SIZES"] = format_arena_sizes(variants);
  fields["BACKEND_NAME"] = fmt::format(
      "tarn::name_of({0}::options().backend ? *{0}::options().backend : tarn::fastest_backend())",
      options.name);

  std::vector<OutputFile> files = copy_sources(whole_library());
  files.push_back({"tarn_config.h", bytes_of(format_build_options(variants, settings))});
  for (const std::string name : {"model.h", "model.cc", "model_data.cc"}) {
    files.push_back(fill_file("loaded/" + name, fields));
  }
  write_export(settings, options, "loaded", std::move(fields), std::move(files));
  print_summary(variants, settings, options);
}

void export_compiled(const Bytes& model, const Settings& settings, const ExportOptions& options) {
  const CompiledFolder folder = compile_to_source(model, settings, options.name);
  std::vector<OutputFile> files = copy_sources(folder.runtime);
  files.insert(files.end(), folder.code.begin(), folder.code.end());
  write_export(settings, options, "compiled", folder.fields, std::move(files));

  const aot::Image& image = folder.survey.compilation->image;
  fmt::print(
      "wrote {}: {} bytes of program, {} of weights and tables, the runtime and a self-test\n",
      printable(options.folder), image.program.size(), image.constants.size());
  fmt::print("arena: {} bytes on {} with the {} back end\n", folder.survey.sizes.arena_bytes,
             settings.target, folder.survey.backend);
  if (settings.on_host() && settings.backend.empty()) {
    fmt::print("it compiles only for a host: for a device, export it with --target\n");
  }
}

}  // namespace

void export_command(const Settings& settings, const ExportOptions& options) {
  check_name(options.name);
  settings.options();  // Wrong usage comes before any refusal.
  (settings.compiled ? export_compiled : export_loaded)(read_model(settings), settings, options);
  fmt::print("its README.md says how to run the self-test, and how to add it to firmware\n");
}

}  // namespace tarn::cli
