#include "engine/engine.h"

#include <algorithm>

#include "engine/board_model.h"
#include "engine/loaded_model.h"

namespace tarn::cli {

double Profile::share_of_largest(int32_t operator_index) const {
  const uint64_t largest = std::max<uint64_t>(*std::max_element(costs.begin(), costs.end()), 1);
  return static_cast<double>(of(operator_index)) / static_cast<double>(largest);
}

void fail_inference(const std::string& where, size_t step, size_t step_count,
                    std::string_view cause) {
  const bool is_endless = cause.find("limit on iterations") != std::string_view::npos;
  throw FailedInference(fmt::format("{}: {}{}{}", where,
                                    step_count > 1 ? fmt::format("step {}: ", step) : "", cause,
                                    is_endless ? ": raise it with --max-iterations" : ""));
}

std::unique_ptr<Engine> open_engine(const Settings& settings) {
  if (settings.on_host()) return std::make_unique<LoadedModel>(settings);
  return std::make_unique<BoardModel>(settings);
}

size_t make_output(int32_t tensor, const Survey& survey, Settings& settings) {
  const auto place_in = [tensor](const std::vector<int32_t>& tensors) -> size_t {
    return std::find(tensors.begin(), tensors.end(), tensor) - tensors.begin();
  };
  const size_t own = place_in(survey.output_indices);
  if (own != survey.output_indices.size()) return own;
  const size_t extra = place_in(settings.extra_outputs);
  if (extra == settings.extra_outputs.size()) settings.extra_outputs.push_back(tensor);
  return own + extra;
}

}  // namespace tarn::cli
