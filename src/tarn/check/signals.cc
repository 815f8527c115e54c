// Trials of FIR filters, FFT passes and LSTM units. They all work in place, so each trial's output
// is one run of bytes that holds every array that may change.
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

uint8_t* add_aligned_output(Trial& trial, Lane lane, int32_t bytes) {
  Block block{nullptr, nullptr, 1, 1, round_up(bytes, int32_t{4}) / size_of(lane), 0, 0, 0, 0};
  trial.add_output(block, lane, /*aligned=*/true);
  return block.out;
}

bool try_filter(Trial& trial, Lane element, const SignalLoops& tuned,
                const SignalLoops& reference) {
  const int32_t bytes = size_of(element);
  Fir fir{};
  fir.filters = trial.size(1, 20);
  fir.taps = trial.lanes(1, 40);
  const int32_t sums_bytes = 4 * fir.filters;
  const int32_t history_bytes = fir.filters * fir.taps * bytes;
  fir.newest = trial.elements(element, fir.filters * bytes, /*aligned=*/true);
  fir.weights = trial.elements(element, history_bytes);
  const bool is_float = element == Lane::kF32;
  if (!trial.one_in(3)) fir.bias = trial.elements(is_float ? element : Lane::kI32, sums_bytes);
  fir.sums = add_aligned_output(trial, element, sums_bytes + history_bytes);
  if (!trial.start(element, 2)) return false;
  if (element == Lane::kI8 || (!is_float && trial.seldom(4)))
    fir.zero_point = trial.between(-128, 127);
  fir.history = fir.sums + sums_bytes;
  trial.note("filters=% taps=% zero_point=%", fir.filters, fir.taps, fir.zero_point);

  Fir copy = fir;
  copy.sums = trial.copy_output();
  copy.history = copy.sums + sums_bytes;
  reference.filter(copy);
  tuned.filter(fir);
  return true;
}

// Points of the unit circle, near enough: twiddles are never longer than 1, and the first is 1.
void fill_twiddles(Trial& trial, Lane element, int32_t span, uint8_t* twiddles) {
  const int32_t one = element == Lane::kF32 ? 4 : range_of(element).high;
  for (int32_t i = 0; i < 6 * span; ++i) {
    const int32_t reach = one / 3 * 2;
    const bool is_first = i / 2 % span == 0;
    const int32_t value = !is_first ? trial.between(-reach, reach) : i % 2 == 0 ? one : 0;
    element == Lane::kF32 ? store(twiddles, i, static_cast<float>(value) / 4)
                          : store_integer(twiddles + i * size_of(element), element, value);
  }
}

bool try_butterflies(Trial& trial, Lane element, const SignalLoops& tuned,
                     const SignalLoops& reference) {
  const int32_t point_bytes = 2 * size_of(element);
  Butterflies pass{nullptr, nullptr, trial.size(1, 6), trial.turn(3) == 1 ? 1 : trial.lanes(1, 20),
                   trial.turn(2) == 0};
  uint8_t* const twiddles = trial.aligned_bytes(3 * pass.span * point_bytes);
  pass.twiddles = twiddles;
  pass.data = add_aligned_output(trial, element, 4 * pass.groups * pass.span * point_bytes);
  if (!trial.start(element, 6)) return false;
  fill_twiddles(trial, element, pass.span, twiddles);
  trial.note("groups=% span=% inverse=%", pass.groups, pass.span, pass.inverse ? 1 : 0);

  Butterflies copy = pass;
  copy.data = trial.copy_output();
  reference.combine(copy);
  tuned.combine(pass);
  return true;
}

bool try_cells(Trial& trial, Lane element, const SignalLoops& tuned, const SignalLoops& reference) {
  CellParams p;
  p.units = trial.lanes(1, 30);
  p.clip = trial.one_in(2) ? -INT16_MIN : trial.between(0, INT16_MAX);
  p.tanh_shift =
      static_cast<int8_t>(trial.seldom(4) ? trial.between(-18, 14) : trial.between(-3, 2));
  p.to_cell = trial.multiplier(-18);
  p.to_hidden = trial.multiplier(element == Lane::kI8 ? -22 : -14);
  p.zero_point = static_cast<int8_t>(element == Lane::kI8 ? trial.between(-128, 127) : 0);
  const int32_t count = kGateCount * p.units;
  const auto gates = [&] { return reinterpret_cast<int16_t*>(trial.aligned_bytes(2 * count)); };
  int16_t* const from_input = gates();
  int16_t* const from_hidden[] = {gates(), gates()};
  uint8_t* const state = add_aligned_output(trial, Lane::kI16, p.units * (2 + size_of(element)));
  if (!trial.start(element, 50)) return false;
  // Large gates all give the same results.
  const int32_t quieter = trial.between(0, 3);
  for (int32_t i = 0; i < count; ++i) {
    from_input[i] = static_cast<int16_t>(trial.between(INT16_MIN, INT16_MAX) >> quieter);
    from_hidden[0][i] = from_hidden[1][i] =
        static_cast<int16_t>(trial.between(INT16_MIN, INT16_MAX) >> quieter);
  }
  trial.note("units=% clip=% tanh_shift=%", p.units, p.clip, p.tanh_shift);

  const auto job = [&](int16_t* scratch, uint8_t* both) {
    return LstmCells{p, from_input, scratch, reinterpret_cast<int16_t*>(both), both + 2 * p.units};
  };
  reference.update(job(from_hidden[0], trial.copy_output()));
  tuned.update(job(from_hidden[1], state));
  return true;
}

}  // namespace

void check_signals(Suite& suite) {
  constexpr struct {
    SignalOp op;
    const char* name;
    decltype(&try_filter) attempt;
  } kOps[] = {{SignalOp::kFir, "fir", try_filter},
              {SignalOp::kRadix4, "radix 4", try_butterflies},
              {SignalOp::kLstmCells, "lstm cells", try_cells}};
  for (const auto& each : kOps) {
    for (const Lane element : kLanes) {
      const SignalKind kind{each.op, element};
      const SignalLoops* const tuned = suite.select(&Backend::signal, kind);
      const SignalLoops* const reference = select_reference(&Backend::signal, kind);
      if (tuned == nullptr || reference == nullptr) continue;
      suite.check({"signal", each.name, element, element},
                  [&](Trial& trial) { return each.attempt(trial, element, *tuned, *reference); });
    }
  }
}

}  // namespace tarn::check
