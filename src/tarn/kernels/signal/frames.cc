#include "tarn/kernels/signal/frames.h"

namespace tarn {
namespace {

constexpr int32_t kSampleBytes = 2;

// Copies the bytes `wanted` of two arrays that are taken as one. `to` may be the first.
void copy_joined(Span<const uint8_t> first, const uint8_t* second, Range wanted, uint8_t* to) {
  const int32_t from_first = clamp(first.size - wanted.begin, int32_t{0}, wanted.size());
  if (from_first > 0) memmove(to, first.data + wanted.begin, from_first);
  if (from_first == wanted.size()) return;
  memcpy(to + from_first, second + max(wanted.begin - first.size, int32_t{0}),
         wanted.size() - from_first);
}

// Counts one more step. Once frames come, the count goes round within the period. Any count that a
// caller restores is as good as some real one.
bool is_frame_due(const FramerParams& p, uint32_t& count) {
  const auto first_due = static_cast<uint32_t>(p.warm_up) + 1;
  count = count >= first_due + p.period - 1 ? first_due : count + 1;
  return count == first_due;
}

void run_framer(const FramerParams& p, const WholeTensors& tensors) {
  const int32_t step_bytes = p.step * kSampleBytes;
  const int32_t frame_bytes = p.frame * kSampleBytes;
  const int32_t history_bytes = p.history * kSampleBytes;
  const uint8_t* samples = tensors.input(0);
  uint8_t* history = tensors.input(1);
  uint8_t* frame = tensors.output(0);
  const auto steps_before = load<uint32_t>(tensors.input(2));
  bool are_all_due = true;
  for (int32_t stream = 0; stream < p.streams; ++stream, history += history_bytes) {
    uint32_t count = steps_before;
    for (int32_t i = 0; p.repeats_first != 0 && count == 0 && i < history_bytes; i += step_bytes) {
      memcpy(history + i, samples, step_bytes);
    }
    for (int32_t i = 0; i < p.steps; ++i, samples += step_bytes, frame += frame_bytes) {
      if (is_frame_due(p, count)) {
        copy_joined({history, history_bytes}, samples, {0, frame_bytes}, frame);
      } else {
        memset(frame, 0, frame_bytes);
        are_all_due = false;
      }
      copy_joined({history, history_bytes}, samples, {step_bytes, step_bytes + history_bytes},
                  history);
    }
    store(tensors.input(2), 0, count);
  }
  if (tensors.output_count() > 1) *tensors.output(1) = are_all_due ? 1 : 0;
}

TARN_INLINE float sum_of(float a, float b) { return a + b; }
TARN_INLINE int16_t sum_of(int16_t a, int16_t b) {
  return static_cast<int16_t>(clamp<int32_t>(a + b, INT16_MIN, INT16_MAX));
}

template <class T>
void overlap_add(const OverlapAddParams& p, const WholeTensors& tensors) {
  const int32_t overlap = p.frame - p.step;
  const uint8_t* frame = tensors.input(0);
  auto* waiting = reinterpret_cast<T*>(tensors.input(1));
  uint8_t* out = tensors.output();
  for (int32_t stream = 0; stream < p.streams; ++stream, waiting += overlap) {
    for (int32_t left = p.frames; left != 0; --left) {
      const auto sum = [=](int32_t i) {
        return sum_of(load<T>(frame, i), i < overlap ? waiting[i] : T{});
      };
      for (int32_t i = 0; i < p.step; ++i) store(out, i, sum(i));
      for (int32_t i = 0; i < overlap; ++i) waiting[i] = sum(p.step + i);
      frame += p.frame * kBytes<T>;
      out += p.step * kBytes<T>;
    }
  }
}

void run_overlap_add(const OverlapAddParams& p, const WholeTensors& tensors) {
  if (has_type(Type::kFloat32) && p.element_bytes == 4) return overlap_add<float>(p, tensors);
  overlap_add<int16_t>(p, tensors);
}

}  // namespace

constexpr Kernel kFramerKernel = whole_tensor_kernel<FramerParams, run_framer>();
constexpr Kernel kOverlapAddKernel = whole_tensor_kernel<OverlapAddParams, run_overlap_add>();

}  // namespace tarn
