// Each point is moved by half of the error in the middle of the piece after it. The points must be
// TFLM's to the bit, so they are rounded at the same stages and in the same precision.
#include "tarn/base/interpolation.h"

namespace tarn {
namespace {

// For x <= 0.
constexpr double exp_of(double x) {
  double sum = 1;
  for (int32_t term = 60; term > 0; --term) sum = 1 + sum * -x / term;
  return 1 / sum;
}

// Halves round away from zero.
constexpr int32_t nearest(double x) { return static_cast<int32_t>(x < 0 ? x - 0.5 : x + 0.5); }

constexpr LogisticTable logistic_table() {
  const auto at = [](double i) { return 65536 / (1 + exp_of(-i / 24)); };
  LogisticTable table{};
  for (int32_t i = 0; i < 255; ++i) {
    const double error = (at(i) + at(i + 1)) / 2 - at(i + 0.5);
    table.points[i] = static_cast<uint16_t>(nearest(at(i) - error / 2));
  }
  table.points[255] = UINT16_MAX;
  return table;
}

// The int16 inputs stand for an interval of `width` that begins `first` steps from 0.
template <class Function>
constexpr PiecewiseLinear tabulate(float width, int32_t first, Function function) {
  constexpr float kOutputStep = 2.0F / 65535;
  constexpr float kHighest = kOutputStep * 32767;
  constexpr float kLowest = kOutputStep * -32768;
  constexpr float kSteps = 65536 / (kHighest - kLowest);
  const float begin = width / 65535 * static_cast<float>(first);
  const float end = width / 65535 * static_cast<float>(first + 65535);
  const float piece = (end - begin) / 512;
  const auto start_of = [&](int32_t i) {
    const float distance = static_cast<float>(i) * piece;
    return begin + distance;
  };
  const auto at = [&](float x) { return function(x) * kSteps; };

  PiecewiseLinear table{};
  for (int32_t i = 0; i < 512; ++i) {
    const int32_t point = nearest(at(start_of(i)));
    const int32_t chord = nearest((at(start_of(i + 1)) + static_cast<float>(point)) / 2);
    const int32_t error = chord - nearest(at(start_of(i) + piece / 2));
    table.points[i] = static_cast<int16_t>(min<int32_t>(point - nearest(error / 2.0), INT16_MAX));
  }
  table.points[512] = static_cast<int16_t>(min<int32_t>(nearest(at(end)), INT16_MAX));
  return table;
}

}  // namespace

constexpr LogisticTable kLogisticTable = logistic_table();
constexpr PiecewiseLinear kExpTable =
    tabulate(10, -65535, [](float x) { return static_cast<float>(exp_of(x)); });
constexpr PiecewiseLinear kReciprocalTable = tabulate(1, 0, [](float x) { return 1 / (1 + x); });

}  // namespace tarn
