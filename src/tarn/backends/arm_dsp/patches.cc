#include "tarn/backends/arm_dsp/detect.h"

#if TARN_HAS_ARM_DSP
#include "tarn/backends/arm_dsp/instructions.h"
#include "tarn/backends/arm_dsp/patches.h"

namespace tarn::arm_dsp {
namespace {

using Word __attribute__((may_alias)) = uint32_t;

// Four elements as they are stored. int8 needs only the first word.
struct Group {
  uint32_t words[2];
};

template <class T>
struct Widener {
  uint32_t minus_zero;

  TARN_INLINE Group read(const uint8_t* from) const {
    return {load<uint32_t>(from), load<uint32_t>(from, kBytes<T> - 1)};
  }
  TARN_INLINE Group read_last(const uint8_t* patch, int32_t depth) const {
    if (kSame<T, int8_t>) return {last_group(patch, depth), 0};
    const int32_t first = regular_groups(depth) * kGroupDepth;
    const auto at = [=](int32_t k) -> uint32_t {
      return load<uint16_t>(patch, min(first + k, depth - 1));
    };
    return {at(0) | at(1) << 16, at(2) | at(3) << 16};
  }

  // Its two words are `spacing` words apart.
  TARN_INLINE void write(Group g, Word* to, int32_t spacing) const {
    constexpr bool kBytewise = kSame<T, int8_t>;
    to[0] = kBytewise ? add_even_int8(minus_zero, g.words[0]) : low_halves(g.words[0], g.words[1]);
    to[spacing] =
        kBytewise ? add_odd_int8(minus_zero, g.words[0]) : high_halves(g.words[0], g.words[1]);
  }
};

}  // namespace

template <class T>
void widen_patches(const Block& block, int32_t zero_point) {
  constexpr int32_t kGroupBytes = kGroupDepth * kBytes<T>;
  const Widener<T> widener{in_both_halves(-zero_point)};
  const int32_t depth = block.lanes;
  const int32_t regular_bytes = regular_groups(depth) * kGroupBytes;
  const int32_t stride = block.in_pixel_step;
  auto* to = reinterpret_cast<Word*>(block.out);
  const auto write_pair = [&](Group first, Group second) __attribute__((always_inline)) {
    widener.write(first, to, 2);
    widener.write(second, to + 1, 2);
    to += 4;
  };

  const uint8_t* patch = block.in;
  int32_t left = block.pixels;
  for (; left >= 2; left -= 2, patch += 2 * stride) {
    const uint8_t* a = patch;
    const uint8_t* b = patch + stride;
    const uint8_t* const end = a + regular_bytes;
    write_pair(widener.read_last(a, depth), widener.read_last(b, depth));
    if (!kSmallCode) {
      TARN_ROLLED for (; end - a >= 3 * kGroupBytes; a += 3 * kGroupBytes, b += 3 * kGroupBytes) {
        Group groups[3][2];
        TARN_UNROLL for (int32_t i = 0; i < 3; ++i) {
          groups[i][0] = widener.read(a + i * kGroupBytes);
          groups[i][1] = widener.read(b + i * kGroupBytes);
        }
        TARN_UNROLL for (const auto& pair : groups) write_pair(pair[0], pair[1]);
      }
    }
    TARN_ROLLED for (; a != end; a += kGroupBytes, b += kGroupBytes)
        write_pair(widener.read(a), widener.read(b));
  }
  if (left == 0) return;
  if (!kWidensLonePixel<T>) {
    memcpy(to, patch, depth);
    return;
  }
  const Group last = widener.read_last(patch, depth);
  for (const uint8_t* const end = patch + regular_bytes; patch != end;
       patch += kGroupBytes, to += 2) {
    widener.write(widener.read(patch), to, 1);
  }
  widener.write(last, to, 1);
}

template void widen_patches<int8_t>(const Block&, int32_t);
template void widen_patches<int16_t>(const Block&, int32_t);

}  // namespace tarn::arm_dsp
#endif  // TARN_HAS_ARM_DSP
