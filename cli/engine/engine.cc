#include "engine/engine.h"

#include "engine/board_model.h"
#include "engine/loaded_model.h"

namespace tarn::cli {

std::unique_ptr<Engine> open_engine(const Settings& settings) {
  if (settings.on_host()) return std::make_unique<LoadedModel>(settings);
  return std::make_unique<BoardModel>(settings);
}

}  // namespace tarn::cli
