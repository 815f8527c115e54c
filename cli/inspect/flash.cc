#include "inspect/flash.h"

#include "export/build_options.h"

namespace tarn::cli {

size_t data_bytes(const Survey& survey) {
  return survey.compilation == nullptr ? survey.model_bytes
                                       : survey.compilation->image.flash_bytes();
}

Flash measure_flash(const Bytes& model, const Settings& settings, Optimization level) {
  if (settings.compiled) {
    const CompiledFolder folder = compile_to_source(model, settings, "model");
    const size_t total_bytes = measure_compiled(settings, level, folder);
    return {total_bytes - data_bytes(folder.survey), total_bytes};
  }
  const size_t code_bytes =
      measure_code(settings, level, format_build_options(plan_variants(model, settings), settings));
  return {code_bytes, code_bytes + model.size()};
}

}  // namespace tarn::cli
