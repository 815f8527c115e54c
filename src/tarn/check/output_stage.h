// The random biases and requantisation of a matrix product's or a depthwise convolution's trial.
#pragma once

#include "tarn/check/trial.h"

namespace tarn::check {

// Floats have their own weights, and both integer types have int8.
constexpr Lane weight_of(Lane element) { return element == Lane::kF32 ? element : Lane::kI8; }

class OutputStage {
 public:
  // Reserves `count` channels, each the sum of `terms` products with int8 weights. A usual stage's
  // multipliers shrink, and for int16 it has narrow sums and rounds once.
  OutputStage(Trial& trial, Lane element, int32_t count, int32_t terms, bool is_usual = false);

  const Channels& channels() const { return channels_; }

  // Once the trial has started.
  void fill(Trial& trial) const;

 private:
  enum class Biases : uint8_t { kSmall, kLarge, kAny };

  int32_t choose_bias(Trial& trial) const;

  Channels channels_{};
  Lane element_;
  Biases biases_ = Biases::kSmall;
  int32_t count_;
  int32_t terms_;
  uint8_t* bias_ = nullptr;
  uint8_t* multipliers_ = nullptr;
  int8_t* shifts_ = nullptr;
};

}  // namespace tarn::check
