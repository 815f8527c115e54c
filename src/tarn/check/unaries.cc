// Trials of the elementwise micro-kernels with one input.
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

constexpr const char* kNames[] = {
    "clamp",   "abs",        "negate",    "square",       "sqrt",       "rsqrt", "floor",
    "ceil",    "round",      "exp",       "log",          "sin",        "cos",   "logistic",
    "tanh",    "elu",        "gelu",      "gelu_by_tanh", "hard_swish", "cast",  "is_non_zero",
    "is_zero", "requantize", "flip_sign", "look_up",      "sign"};
static_assert(sizeof kNames / sizeof *kNames == static_cast<size_t>(UnaryOp::kSign) + 1);

bool try_unary(Trial& trial, const UnaryKind& kind, const UnaryLoops& tuned) {
  const Lane lane = kind.from;
  MapParams p;
  p.limits = trial.limits(lane, 0);
  Block b = trial.block(100, lane, lane);
  const int32_t in_bytes = span_of(b, b.in_row_step, b.in_pixel_step, b.lanes * size_of(lane));
  uint8_t* const in = trial.elements(lane, in_bytes);
  b.in = in;
  const uint8_t* const table = trial.bytes(256);
  trial.add_output(b, lane);
  if (!trial.start(lane, 1)) return false;
  if (lane == Lane::kF32 && trial.one_in(4)) trial.sprinkle_nans(in, in_bytes);
  if (trial.one_in(3)) {
    b.in = b.out;
    b.in_row_step = b.out_row_step;
    b.in_pixel_step = b.out_pixel_step;
  }
  trial.note("limits=%,% in_place=%", p.limits.low, p.limits.high, b.in == b.out);

  const auto call = [&](const UnaryLoops& loops, const Block& block) {
    kind.op == UnaryOp::kLookUp ? loops.look_up(block, table) : loops.map(block, p);
  };
  Block reference = b;
  reference.out = trial.copy_output();
  call(*select_reference(&Backend::unary, kind), reference);
  call(tuned, b);
  return true;
}

}  // namespace

// Tuned back ends have only micro-kernels that keep the type.
void check_unaries(Suite& suite) {
  int32_t op = 0;
  for (const char* name : kNames) {
    for (const Lane lane : kLanes) {
      const UnaryKind kind{static_cast<UnaryOp>(op), lane, lane};
      const UnaryLoops* tuned = suite.select(&Backend::unary, kind);
      if (tuned == nullptr || select_reference(&Backend::unary, kind) == nullptr) continue;
      suite.check({"unary", name, lane, lane},
                  [&](Trial& trial) { return try_unary(trial, kind, *tuned); });
    }
    ++op;
  }
}

}  // namespace tarn::check
