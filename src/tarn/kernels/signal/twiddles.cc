#include "tarn/kernels/signal/twiddles.h"

#include "tarn/base/basics.h"

namespace tarn {
namespace {

constexpr uint64_t kRightAngle = 0x3243F6A8885A308D;  // With 61 fraction bits.
constexpr int32_t kTerms = 20;

// The rest has 63 fraction bits.
struct InverseFactorials {
  uint64_t of[kTerms] = {uint64_t{1} << 63};

  constexpr InverseFactorials() {
    for (int32_t n = 1; n < kTerms; ++n) of[n] = of[n - 1] / n;
  }
};
constexpr InverseFactorials kInverseFactorials;

uint64_t times(uint64_t a, uint64_t b) {
  const auto high = [](uint64_t x) { return x >> 32; };
  const auto low = [](uint64_t x) { return x & UINT32_MAX; };
  return (high(a) * high(b) << 1) + (high(a) * low(b) >> 31) + (low(a) * high(b) >> 31) +
         (low(a) * low(b) >> 63);
}

// The sum of (-square)^k / (2k + first)!, which is cos(x) from 0 and sin(x) / x from 1.
uint64_t series(uint64_t square, int32_t first) {
  uint64_t sum = 0;
  for (int32_t n = kTerms - 2 + first; n >= 0; n -= 2) {
    sum = kInverseFactorials.of[n] - times(square, sum);
  }
  return sum;
}

double to_double(uint64_t x) { return static_cast<double>(x) * 0x1p-63; }

}  // namespace

UnitPoint unit_point(double angle) {
  auto rest = static_cast<uint64_t>((angle < 0 ? -angle : angle) * 0x1p61);
  int32_t right_angles = 0;
  for (; rest >= kRightAngle; rest -= kRightAngle) ++right_angles;
  // The series converge fastest below 45 degrees.
  const bool is_steep = rest > kRightAngle / 2;
  const uint64_t x = (is_steep ? kRightAngle - rest : rest) << 2;
  const uint64_t square = times(x, x);
  UnitPoint point{to_double(series(square, 0)), to_double(times(x, series(square, 1)))};
  if (is_steep) swap(point.cosine, point.sine);
  for (; right_angles != 0; --right_angles) point = {-point.sine, point.cosine};
  return {point.cosine, angle < 0 ? -point.sine : point.sine};
}

}  // namespace tarn
