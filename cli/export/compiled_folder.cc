#include "export/compiled_folder.h"

#include <fmt/ranges.h>

#include "export/code.h"
#include "export/dispatch_table.h"
#include "support/targets.h"

namespace tarn::cli {
namespace {

// A program is only sure to suit the runtime that it was compiled beside.
std::string runtime_id(const Settings& settings) {
  Bytes everything{settings.small_code};
  for (const OutputFile& file : copy_sources(whole_library())) {
    everything.insert(everything.end(), file.contents.begin(), file.contents.end());
  }
  return fingerprint(everything);
}

Fields processor_fields(const Settings& settings, bool is_for_any_processor) {
  const BuiltInBackend& row = *find_built_in(*settings.options().backend);
  const std::string check = fmt::format(
      "\n#if !({})\n#error \"this model was compiled for {}, and these flags are for another "
      "processor: export it again with the right --target\"\n#endif\n",
      row.condition, settings.on_host() ? "a host" : settings.target);
  const std::string on_host =
      "```sh\nc++ -std=c++17 *.cc $(find tarn -name '*.cc') -o self_test && ./self_test\n```";
  const std::string on_board = fmt::format(
      "It compiles only with the flags of a processor like {}. There, `self_test_main.cc` runs "
      "the\n"
      "self-test and prints the result. For another processor, export it with another `--target`.",
      settings.target);
  return {{"PROCESSOR_CHECK", is_for_any_processor ? "" : check},
          {"TRY_IT", row.targets.empty() ? on_host : on_board}};
}

// The members of its Schedules. Adds their headers.
std::string format_schedules(const aot::Image& image, SourcePaths* headers) {
  const auto name = [&](const char* function, const char* header) {
    headers->insert(fmt::format("tarn/runtime/{}.h", header));
    return fmt::format("tarn::{}", function);
  };
  const bool is_split = image.needs.worker_count > 1;
  std::string rows = "nullptr";
  std::string step = "nullptr";
  if (image.has_stage(StageKind::kRows)) {
    rows = is_split ? name("run_split_rows", "split_rows") : name("run_rows", "rows");
  }
  if (image.has_stage(StageKind::kTiles)) {
    step = is_split ? name("run_split_tiles", "split_tiles") : name("run_tiles", "tile_pipeline");
  } else if (is_split) {
    step = name("run_split_layer", "split");
  }
  return rows + ", " + step;
}

// Adds the headers that the fields need.
Fields program_fields(const aot::Image& image, SourcePaths* headers) {
  const MemoryNeeds& needs = image.needs;
  return {
      {"PROGRAM", format_elements(image.program)},
      {"CONSTANTS", format_elements(image.constants)},
      {"CONSTANT_ALIGNMENT", std::to_string(image.constant_alignment)},
      {"DISPATCH", format_dispatch_table(image, headers)},
      {"SCHEDULES", format_schedules(image, headers)},
      {"LEND", needs.worker_count > 1 ? "tarn::lend_workers" : "nullptr"},
      {"NEEDS",
       fmt::format("{}, kArenaBytes - kSharedArenaBytes, kSharedArenaBytes, {}, {{{}}}, {}, {}",
                   needs.constant_bytes, needs.arena_alignment, fmt::join(needs.bank_bytes, ", "),
                   needs.cache_line_bytes, needs.worker_count)},
      {"ARENA_BYTES", std::to_string(needs.persistent_bytes + needs.arena_bytes)},
      {"SHARED_ARENA_BYTES", std::to_string(needs.arena_bytes)}};
}

}  // namespace

CompiledFolder compile_to_source(const Bytes& model, Settings settings, const std::string& name) {
  const std::string portable = name_of(portable_backend());
  const bool is_for_any_processor = settings.backend == portable;
  // A host's own back end needs Highway.
  if (settings.on_host() && settings.backend.empty()) settings.backend = portable;
  if (find_built_in(*settings.options().backend) == nullptr) refuse_highway(settings.backend);

  CompiledFolder folder{survey_model(model, settings), {}, {}, {}};
  Fields& fields = folder.fields = model_fields(name, settings, folder.survey);
  SourcePaths headers{"tarn/api/compiled_model.h"};
  fields.merge(program_fields(folder.survey.compilation->image, &headers));
  fields.merge(processor_fields(settings, is_for_any_processor));
  for (const std::string& header : headers) {
    fields["INCLUDES"] += fmt::format("#include \"{}\"\n", header);
  }
  fields["RUNTIME_ID"] = runtime_id(settings);
  fields["BACKEND"] = folder.survey.backend;
  fields["BACKEND_NAME"] = format_literal(folder.survey.backend);

  for (const std::string file : {"model.h", "model.cc", "model_data.cc", "tarn_config.h"}) {
    folder.code.push_back(fill_file("compiled/" + file, fields));
  }
  folder.code.push_back(
      {"tarn/runtime_id.cc", fill_file("compiled/runtime_id.cc", fields).contents});
  headers.insert({"tarn/api/interpreter.cc", kTargetsHeader});
  folder.runtime = sources_needed_by(headers);
  return folder;
}

}  // namespace tarn::cli
