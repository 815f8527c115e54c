#include "tarn/check/output_stage.h"

namespace tarn::check {

OutputStage::OutputStage(Trial& trial, Lane element, int32_t count, int32_t terms, bool is_usual)
    : element_(element), count_(count), terms_(terms) {
  Channels& c = channels_;
  const bool int8 = element == Lane::kI8;
  const bool int16 = element == Lane::kI16;
  c.input_zero_point = int8 ? trial.zero_point(element) : 0;
  c.zero_point = int8 ? trial.zero_point(element) : 0;
  c.limits = trial.limits(element, c.zero_point);
  if (element == Lane::kF32) {
    if (!trial.one_in(5)) c.bias = trial.elements(element, 4 * count);
    return;
  }
  biases_ = trial.seldom(10) ? Biases::kAny : trial.seldom(5) ? Biases::kLarge : Biases::kSmall;
  c.shrinks = !trial.seldom(4);
  c.wide = int16 && (biases_ == Biases::kAny || terms >= kMaxInt16Depth || trial.seldom(6));
  c.rounds_once = int16 && !trial.one_in(3);
  if (is_usual) {
    if (int16 && biases_ == Biases::kAny) biases_ = Biases::kLarge;
    c.shrinks = true;
    c.wide = false;
    c.rounds_once = int16;
  }
  c.per_channel = !trial.one_in(3);
  bias_ = trial.elements(element, (c.wide ? 8 : 4) * count);
  if (!trial.one_in(5)) c.bias = bias_;
  c.multipliers = multipliers_ = trial.bytes(4 * count);
  c.shifts = shifts_ = reinterpret_cast<int8_t*>(trial.bytes(count));
}

int32_t OutputStage::choose_bias(Trial& trial) const {
  const int32_t small = trial.between(-20000, 20000);
  if (biases_ == Biases::kSmall) return small;
  // Beside a power of two, the products carry the sum across whatever limit a short cut has.
  const int64_t magnitude = trial.one_in(2) ? (int64_t{1} << trial.between(28, 31)) + small
                                            : trial.between(1 << 28, INT32_MAX);
  // Sums of int8 may wrap, but narrow sums of int16 are known to fit, with their biases.
  const bool must_fit = element_ == Lane::kI16 && !channels_.wide;
  const int32_t most = INT32_MAX - (must_fit ? terms_ << 22 : 0);
  const auto bias = static_cast<int32_t>(min<int64_t>(magnitude, most));
  return trial.one_in(2) ? bias : -bias;
}

void OutputStage::fill(Trial& trial) const {
  if (element_ == Lane::kF32) return;
  const Channels& c = channels_;
  // Results should seldom saturate, which would hide a wrong sum.
  const bool scales_biases = biases_ == Biases::kLarge && c.bias != nullptr && !trial.one_in(3);
  const int32_t usual_shift =
      scales_biases ? 8 * size_of(element_) - 32 : -7 - floor_log2(terms_ + 1) / 2;
  const bool far_fetched = trial.seldom(2);
  for (int32_t i = 0; i < count_; ++i) {
    if (biases_ != Biases::kAny) {
      store_integer(bias_ + i * (c.wide ? 8 : 4), c.wide ? Lane::kI64 : Lane::kI32,
                    choose_bias(trial));
    }
    // One far-fetched multiplier may take a whole call off its fastest path.
    Multiplier m =
        far_fetched ? trial.multiplier(usual_shift) : trial.usual_multiplier(usual_shift);
    m = {max(m.value, int32_t{1} << 30), c.shrinks ? min(m.shift, int32_t{-1}) : m.shift};
    if (far_fetched && trial.one_in(30)) m = {};  // A dead channel.
    store(multipliers_, i, c.rounds_once ? m.value & ~0xFFFF : m.value);
    shifts_[i] = static_cast<int8_t>(m.shift);
  }
  constexpr const char* kBiases[] = {"small", "large", "any"};
  trial.note("biases=% shrinks=% wide=% rounds_once=% per_channel=% zero_points=%,% limits=%,%",
             c.bias == nullptr ? "none" : kBiases[static_cast<int>(biases_)], c.shrinks, c.wide,
             c.rounds_once, c.per_channel, c.input_zero_point, c.zero_point, c.limits.low,
             c.limits.high);
}

}  // namespace tarn::check
