#include "suite.h"

namespace tarn::board {
namespace {

constexpr int32_t kTrials = 400;

BinaryParams choose_params(Trial& trial, const BinaryKind& kind) {
  BinaryParams p;
  p.limits = trial.limits(kind.element);
  if (kind.element == Lane::kF32) return p;
  p.first_zero_point = static_cast<int16_t>(trial.zero_point(kind.element));
  p.second_zero_point = static_cast<int16_t>(trial.zero_point(kind.element));
  p.zero_point = trial.zero_point(kind.element);
  p.result = trial.multiplier(kind.op == BinaryOp::kAdd ? 1 - kAddHeadroomBits : -7);
  if (kind.op == BinaryOp::kMultiply) return p;
  // The input with the larger scale is halved, and the other is scaled by no more.
  p.first = p.second = {1 << 30, 0};
  Multiplier other = trial.multiplier(-2);
  other.shift = min(other.shift, int32_t{-1});
  if (!trial.one_in(6)) (trial.one_in(2) ? p.first : p.second) = other;
  return p;
}

bool try_binary(Trial& trial, const BinaryKind& kind, const BinaryLoop& tuned) {
  const Lane lane = kind.element;
  const BinaryParams p = choose_params(trial, kind);
  Binary b{trial.block(100, lane, lane), nullptr, 0, 0, trial.one_in(3)};
  const int32_t pixel_bytes = b.lanes * size_of(lane);
  const int32_t second_bytes = b.second_is_scalar ? size_of(lane) : pixel_bytes;
  b.second_pixel_step = trial.one_in(3) ? 0 : second_bytes;
  b.second_row_step = trial.one_in(3) ? 0 : b.pixels * second_bytes;
  if (trial.one_in(8)) b.in_pixel_step = 0;
  b.in = trial.elements(lane, span_of(b, b.in_row_step, b.in_pixel_step, pixel_bytes));
  b.second = trial.elements(lane, span_of(b, b.second_row_step, b.second_pixel_step, second_bytes));
  trial.add_output(b, lane);
  const int32_t overwritten = trial.between(0, 3);  // 1: the first input. 2: the second.
  if (overwritten == 1) {
    b.in = b.out;
    b.in_row_step = b.out_row_step;
    b.in_pixel_step = b.out_pixel_step;
  } else if (overwritten == 2 && !b.second_is_scalar) {
    b.second = b.out;
    b.second_row_step = b.out_row_step;
    b.second_pixel_step = b.out_pixel_step;
  }
  trial.note("multipliers=%,% %,% %,% zero_points=%,%,% scalar=% overwritten=%", p.first.value,
             p.first.shift, p.second.value, p.second.shift, p.result.value, p.result.shift,
             p.first_zero_point, p.second_zero_point, p.zero_point, b.second_is_scalar,
             overwritten);

  Binary reference = b;
  reference.out = trial.copy_output();
  offer_of(portable_backend(), &Backend::binary, kind)->combine(reference, p);
  tuned.combine(b, p);
  return true;
}

}  // namespace

void check_binaries(Suite& suite) {
  constexpr BinaryOp kOps[] = {BinaryOp::kAdd, BinaryOp::kMultiply};
  for (const BinaryOp op : kOps) {
    for (const Lane element : kLanes) {
      const BinaryKind kind{op, element};
      const BinaryLoop* tuned = offer_of(suite.backend(), &Backend::binary, kind);
      if (tuned == nullptr) continue;
      suite.check({"binary", op == BinaryOp::kAdd ? "add" : "multiply", element, element}, kTrials,
                  [&](Trial& trial) { return try_binary(trial, kind, *tuned); });
    }
  }
}

}  // namespace tarn::board
