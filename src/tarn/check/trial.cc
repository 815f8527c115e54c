#include "tarn/check/trial.h"

#include "tarn/base/assert.h"
#include "tarn/base/exact_float.h"

namespace tarn::check {
namespace {

struct Layout {
  uint8_t lane_multiple;
  uint8_t odd_addresses_in_4;
};

// The last is a model's own case: its tensors suit vectors, but its weights lie anywhere.
constexpr Layout kLayouts[] = {{16, 0}, {1, 4}, {8, 0}, {1, 0}, {16, 2}};
constexpr int32_t kLayoutCount = sizeof kLayouts / sizeof *kLayouts;

constexpr int32_t kPlainTrials = 7;
constexpr int32_t kAttemptsPerHalving = 4;

// Instructions, with both micro-kernels and the trial's own work.
constexpr int32_t kCostOfByte = 8;
constexpr int32_t kCostOfTerm = 16;
constexpr int32_t kCostOfOutput = 200;
constexpr int32_t kSoftFloatSlowdown = 6;

bool close(float a, float b) {
  if (!is_finite(a) || !is_finite(b)) {
    // With -ffast-math, no rule about NaN or the infinities holds.
    return kFiniteMathOnly || bits_of(a) == bits_of(b) || (is_nan(a) && is_nan(b));
  }
  return max(a - b, b - a) <= 1e-6F * min(max(a, -a), max(b, -b));
}

}  // namespace

ClampRange range_of(Lane lane) {
  if (lane == Lane::kI8) return {INT8_MIN, INT8_MAX};
  if (lane == Lane::kU8) return {0, UINT8_MAX};
  if (lane == Lane::kI16) return {INT16_MIN, INT16_MAX};
  return {INT32_MIN, INT32_MAX};
}

void store_integer(uint8_t* to, Lane lane, int64_t value) {
  const int64_t words[] = {value, value < 0 ? -1 : 0};
  memcpy(to, words, size_of(lane));
}

int32_t span_of(const Block& block, int32_t row_step, int32_t pixel_step, int32_t pixel_bytes) {
  return (block.rows - 1) * row_step + (block.pixels - 1) * pixel_step + pixel_bytes;
}

Trial::Trial(const Bounds& bounds, uint32_t seed, int32_t number, int32_t attempt, Text* notes)
    : Random(seed),
      bounds_(bounds),
      notes_(notes),
      number_(number),
      halvings_(attempt / kAttemptsPerHalving),
      lane_multiple_(kLayouts[turn(kLayoutCount)].lane_multiple),
      odd_addresses_in_4_(kLayouts[turn(kLayoutCount)].odd_addresses_in_4) {}

bool Trial::is_plain() const {
  return turn(kLayoutCount) == 0 && number_ < kPlainTrials * kLayoutCount;
}

int32_t Trial::size(int32_t least, int32_t most) {
  most = least + ((most - least) >> halvings_);
  // Lengths favour small numbers, which a large `least` would all turn into itself.
  return least > 4 ? between(least, most) : max(least, length(most));
}

Block Trial::block(int32_t most_lanes, Lane in, Lane out) {
  Block b{};
  b.lanes = most_lanes == 1 ? 1 : lanes(1, most_lanes);
  b.pixels = size(1, b.lanes > 20 && !suits_vectors() ? 4 : 19);
  b.rows = between(1, 3);
  if (one_in(8)) b.pixels = size(5, 50);
  if (one_in(8)) {
    b.rows = size(5, 50);
    b.pixels = min(b.pixels, between(1, 6));
  }
  // Unrolled loops and sliding windows need a few pixels. The last attempts do without.
  if (is_plain() && halvings_ < 8) b.pixels = max(b.pixels, int32_t{4});
  const int32_t stride = one_in(4) ? 2 : 1;
  b.in_pixel_step = (b.lanes * stride + gap()) * size_of(in);
  b.in_row_step = b.pixels * b.in_pixel_step + gap() * size_of(in);
  b.out_pixel_step = (b.lanes + gap()) * size_of(out);
  b.out_row_step = b.pixels * b.out_pixel_step + gap() * size_of(out);
  // The inside of a padded layer is dense along each row, but not from row to row.
  if (suits_vectors() && one_in(3)) {
    b.in_row_step += 2 * b.in_pixel_step;
    b.out_row_step += 2 * b.out_pixel_step;
  }
  return b;
}

int32_t Trial::zero_point(Lane lane) {
  if (lane == Lane::kF32 || size_of(lane) > 2 || one_in(4)) return 0;
  const ClampRange range = range_of(lane);
  if (one_in(3)) return one_in(3) ? range.high : range.low;
  return between(range.low, range.high);
}

ClampRange Trial::limits(Lane lane, int32_t zero_point) {
  if (lane == Lane::kF32) {
    if (one_in(2)) return {kMinusInfinityBits, kInfinityBits};
    return {bit_cast<int32_t>(one_in(2) ? 0.0F : -1.0F), bit_cast<int32_t>(6.0F)};
  }
  const ClampRange range = range_of(lane);
  if (one_in(2)) return range;
  // A ReLU's range starts at the zero point, and a ReLU6's ends early too.
  const bool relu = one_in(2);
  const int32_t low = relu ? zero_point : between(range.low, range.high);
  return {low, relu && one_in(2) ? range.high : between(low, range.high)};
}

uint8_t* Trial::reserve(int32_t count, int32_t alignment, int32_t offset) {
  const size_t begin = ((used_bytes_ + bounds_.guard_bytes + alignment - 1) & -alignment) + offset;
  used_bytes_ = (begin + count + bounds_.guard_bytes + 3) / 4 * 4;
  // Past the end, any pointer will do: `start` refuses, and nothing uses it.
  return static_cast<uint8_t*>(bounds_.memory.data) +
         (used_bytes_ <= bounds_.memory.bytes ? begin : 0);
}

uint8_t* Trial::aligned_bytes(int32_t count) { return reserve(count, kTrialAlignment, 0); }

uint8_t* Trial::bytes(int32_t count) {
  if (between(0, 3) >= odd_addresses_in_4_) return reserve(count, 16, 0);
  return reserve(count, 16, one_in(2) ? between(1, 15) : 2 * between(0, 7) + 1);
}

uint8_t* Trial::elements(Lane lane, int32_t byte_count, bool aligned) {
  TARN_ASSERT(fill_count_ < kMaxFills);
  uint8_t* const data = aligned ? aligned_bytes(byte_count) : bytes(byte_count);
  fills_[fill_count_++] = {data, byte_count, lane};
  return data;
}

void Trial::add_output(Block& block, Lane lane, bool aligned) {
  output_bytes_ =
      span_of(block, block.out_row_step, block.out_pixel_step, block.lanes * size_of(lane));
  block.out = elements(lane, output_bytes_, aligned);
  expected_ = reserve(output_bytes_, 16, 0);
  output_ = block;
  output_lane_ = lane;
}

bool Trial::start(Lane element, int32_t terms) {
  if (used_bytes_ > bounds_.memory.bytes) return false;
  const int32_t outputs = output_.rows * output_.pixels * output_.lanes;
  const int64_t cost = int64_t{outputs} * (kCostOfOutput + terms * kCostOfTerm) +
                       static_cast<int64_t>(used_bytes_) * kCostOfByte;
  const bool floats = element == Lane::kF32 || element == Lane::kF64 || element == Lane::kScaled;
  if (cost * (floats ? kSoftFloatSlowdown : 1) > bounds_.instructions) return false;

  // A copy of the generator stays in a register, where stores through byte pointers can't alias it.
  Random noise(bits());
  auto* const words = static_cast<uint8_t*>(__builtin_assume_aligned(bounds_.memory.data, 4));
  const auto word_count = static_cast<int32_t>(used_bytes_ / 4);
  for (int32_t i = 0; i < word_count; ++i) store(words, i, noise.bits());
  for (int32_t i = 0; i < fill_count_; ++i) fill(fills_[i].data, fills_[i].lane, fills_[i].bytes);
  return true;
}

void Trial::fill(uint8_t* data, Lane lane, int32_t byte_count) {
  const int32_t count = byte_count / size_of(lane);
  if (lane == Lane::kF32) {
    for (int32_t i = 0; i < count; ++i)
      store(data, i, 0.25F * static_cast<float>(between(-20, 20)));
  } else if (lane == Lane::kF64) {
    for (int32_t i = 0; i < count; ++i) store(data, i, 0.25 * between(-20, 20));
  } else if (lane == Lane::kScaled) {
    for (int32_t i = 0; i < count; ++i) store(data, i, Scaled{0.25 * between(-20, 20), 0});
  } else if (lane == Lane::kI128 || one_in(4)) {
    // Runs of extremes make sums as large as they get, and give searches ties.
    const ClampRange range = range_of(lane);
    const int32_t lows_in_2 = between(0, 2);
    const int32_t size = size_of(lane);
    for (uint8_t* at = data; at != data + count * size; at += size) {
      // The element's own noise decides.
      const int32_t value = (*at & 1) < lows_in_2 ? range.low : range.high;
      if (size == 1) {
        *at = static_cast<uint8_t>(value);
      } else {
        store_integer(at, lane, value);
      }
    }
  }
}

void Trial::sprinkle_nans(uint8_t* data, int32_t byte_count) {
  if (kFiniteMathOnly) return;  // No rule about NaN holds then.
  const int32_t rarity = between(1, 10);
  for (int32_t i = 0; i < byte_count / 4; ++i) {
    if (one_in(rarity)) store(data, i, kFloatNan);
  }
}

uint8_t* Trial::copy_output() {
  const int32_t guard = bounds_.guard_bytes;
  memcpy(expected_ - guard, output_.out - guard, output_bytes_ + 2 * guard);
  return expected_;
}

void Trial::forgive_float_rounding() {
  for (int32_t row = 0; row < output_.rows; ++row) {
    for (int32_t pixel = 0; pixel < output_.pixels; ++pixel) {
      const int32_t offset = row * output_.out_row_step + pixel * output_.out_pixel_step;
      for (int32_t lane = 0; lane < output_.lanes; ++lane) {
        const auto got = load<float>(output_.out + offset, lane);
        if (close(got, load<float>(expected_ + offset, lane))) store(expected_ + offset, lane, got);
      }
    }
  }
}

bool Trial::outputs_agree() {
  if (output_lane_ == Lane::kF32) forgive_float_rounding();
  for (int32_t at = -bounds_.guard_bytes; at < output_bytes_ + bounds_.guard_bytes; ++at) {
    if (output_.out[at] == expected_[at]) continue;
    const Block& b = output_;
    note("rows=% pixels=% lanes=% in_steps=%,% out_steps=%,% out_misalignment=%", b.rows, b.pixels,
         b.lanes, b.in_row_step, b.in_pixel_step, b.out_row_step, b.out_pixel_step,
         reinterpret_cast<uintptr_t>(b.out) % 16);
    note("-> byte % of % is %, not %", at, output_bytes_, output_.out[at], expected_[at]);
    return false;
  }
  return true;
}

}  // namespace tarn::check
