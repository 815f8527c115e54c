#include "loaded_model.h"

#include <cstring>

namespace tarn::cli {

LoadedModel::LoadedModel(const Settings& settings)
    : settings_(settings), options_(settings.options()) {
  model_ = read_model(settings);
  survey_ = survey_model(model_, settings);
  arena_.resize(survey_.sizes.arena_bytes);
  banks_.reserve(settings.fast_memory.size());
  for (const size_t bytes : settings.fast_memory) {
    Bytes& bank = banks_.emplace_back(bytes);
    options_.fast_memory[banks_.size() - 1].data = bank.data();
  }
  require(interpreter_.load(model_.data(), model_.size(), arena_.data(), arena_.size(), options_),
          settings);
}

void LoadedModel::set_inputs(const std::vector<Bytes>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i == 0 && options_.row_fed) {
      fed_input_ = inputs[0].data();
    } else {
      require(interpreter_.set_input(i, inputs[i].data(), inputs[i].size()), settings_);
    }
  }
}

void LoadedModel::invoke() {
  Callbacks callbacks;
  callbacks.context = this;
  callbacks.feed_row = [](void* self, int32_t row, void* to, size_t bytes) {
    if (bytes > 0)
      std::memcpy(to, static_cast<LoadedModel*>(self)->fed_input_ + row * bytes, bytes);
    return true;
  };
  require(interpreter_.invoke(callbacks), settings_);
}

}  // namespace tarn::cli
