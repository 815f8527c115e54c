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

}  // namespace tarn::cli
