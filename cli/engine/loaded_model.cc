#include "engine/loaded_model.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace tarn::cli {

using Clock = std::chrono::steady_clock;

// Shares one inference's time out among its operators.
class LoadedModel::Stopwatch {
 public:
  explicit Stopwatch(size_t entries) : totals_(entries) {}

  void switch_to(int32_t operator_index) {
    if (running_ != nullptr) *running_ += std::chrono::nanoseconds(Clock::now() - since_).count();
    running_ = &totals_[operator_index + 1];
    since_ = Clock::now();
  }

  std::vector<uint64_t> stop() {
    switch_to(-1);
    return totals_;
  }

 private:
  std::vector<uint64_t> totals_;
  uint64_t* running_ = nullptr;
  Clock::time_point since_;
};

LoadedModel::LoadedModel(Settings settings)
    : settings_(std::move(settings)), options_(settings_.options()), pool_(settings_.cores()) {
  workers_.fork_cycles = settings_.workers.fork_cycles;
  options_.workers = &workers_;
  model_ = read_model(settings_);
  survey_ = survey_model(model_, settings_);
  arena_.resize(survey_.sizes.arena_bytes);
  banks_.reserve(settings_.fast_memory.size());
  for (const size_t bytes : settings_.fast_memory) {
    const uint32_t line = std::max(settings_.cache_line_bytes, 1U);
    Bytes& bank = banks_.emplace_back(bytes + line - 1);
    options_.fast_memory[banks_.size() - 1].data =
        align_up(bank.data(), static_cast<int32_t>(line));
  }
  require(settings_.compiled ? load_compiled()
                             : interpreter_.load(model_.data(), model_.size(), arena_.data(),
                                                 arena_.size(), options_),
          settings_);
  for (size_t i = 0; i < survey_.outputs.size() && options_.bind_outputs; ++i) {
    Bytes& output = bound_outputs_.emplace_back(survey_.outputs[i].bytes);
    require(interpreter_.bind_output<void>(i, output.data(), output.size()), settings_);
  }
}

Status LoadedModel::load_compiled() {
  const aot::Image& image = survey_.compilation->image;
  compiled_ = image.on_host();
  constants_.resize(image.constants.size() + image.constant_alignment);
  uint8_t* const constants = align_up(constants_.data(), image.constant_alignment);
  std::copy(image.constants.begin(), image.constants.end(), constants);
  compiled_.constants = constants;
  const size_t own = image.needs.persistent_bytes;
  return compiled_.load(interpreter_, {arena_.data(), own},
                        {arena_.data() + own, arena_.size() - own}, options_);
}

void LoadedModel::set_inputs(const std::vector<Bytes>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (i == 0 && options_.row_fed) {
      fed_input_ = inputs[0].data();
    } else if (options_.bind_inputs) {
      require(interpreter_.bind_input<void>(i, inputs[i].data(), inputs[i].size()), settings_);
    } else {
      require(interpreter_.set_input<void>(i, inputs[i].data(), inputs[i].size()), settings_);
    }
  }
}

Status LoadedModel::try_to_invoke(void (*on_operator)(void*, int32_t)) {
  Callbacks callbacks;
  callbacks.on_operator = on_operator;
  callbacks.context = this;
  callbacks.max_iterations = settings_.max_iterations;
  callbacks.feed_row = [](void* self, int32_t row, void* to, size_t bytes) {
    if (bytes > 0)
      std::memcpy(to, static_cast<LoadedModel*>(self)->fed_input_ + row * bytes, bytes);
    return true;
  };
  return interpreter_.invoke(callbacks);
}

void LoadedModel::invoke(void (*on_operator)(void*, int32_t)) {
  const Status status = try_to_invoke(on_operator);
  if (!status.ok()) fail_inference(settings_.model_path, 0, 1, status.message());
}

Inference LoadedModel::run_steps(const InputSteps& steps) {
  require(interpreter_.reset(), settings_);
  Inference inference{std::vector<Bytes>(interpreter_.output_count())};
  for (size_t step = 0; step < steps.size(); ++step) {
    set_inputs(steps[step]);
    const Status status = try_to_invoke(nullptr);
    if (!status.ok()) fail_inference(settings_.model_path, step, steps.size(), status.message());
    inference.bytes_moved = interpreter_.bytes_moved();
    for (size_t i = 0; i < interpreter_.output_count(); ++i) {
      const OutputTensor output = interpreter_.output(i);
      const auto* const data = static_cast<const uint8_t*>(output.data);
      inference.outputs[i].insert(inference.outputs[i].end(), data, data + output.bytes);
    }
  }
  return inference;
}

Profile LoadedModel::profile(const std::vector<Bytes>& inputs) {
  constexpr size_t kFewestRounds = 3;
  constexpr size_t kMaxRounds = 101;
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(100);
  std::vector<std::vector<uint64_t>> rounds;
  while (rounds.size() < kFewestRounds || (rounds.size() < kMaxRounds && Clock::now() < end)) {
    Stopwatch stopwatch(profile_entries(survey_));
    stopwatch_ = &stopwatch;
    set_inputs(inputs);
    invoke([](void* self, int32_t index) {
      static_cast<LoadedModel*>(self)->stopwatch_->switch_to(index);
    });
    rounds.push_back(stopwatch.stop());
    stopwatch_ = nullptr;
  }
  Profile profile{"nanoseconds", {}};
  for (size_t entry = 0; entry < rounds[0].size(); ++entry) {
    const auto median = rounds.begin() + rounds.size() / 2;
    std::nth_element(rounds.begin(), median, rounds.end(),
                     [&](const auto& a, const auto& b) { return a[entry] < b[entry]; });
    profile.costs.push_back((*median)[entry]);
  }
  return profile;
}

}  // namespace tarn::cli
