// How depthwise micro-kernels walk a block: in lines of pixels, along which the window slides.
#pragma once

#include "tarn/backends/weighted_loops.h"
#include "tarn/backends/word/aligned.h"

namespace tarn::word {

// Bits that are clear here are clear in the address of every input.
TARN_INLINE uint32_t input_address_bits(const Depthwise& d) {
  uint32_t bits = AddressBits(d).in;
  for (int32_t tap = 0; tap < d.tap_count; ++tap) bits |= d.taps[tap].input;
  return bits;
}

// A block as parallel lines, along its rows or down its columns, whichever are longer.
class Lines {
 public:
  TARN_INLINE explicit Lines(const Block& b)
      : along_{b.pixels, b.in_pixel_step, b.out_pixel_step},
        across_{b.rows, b.in_row_step, b.out_row_step} {
    if (across_.count > along_.count) swap(along_, across_);
  }

  int32_t length() const { return along_.count; }
  int32_t in_stride() const { return along_.in_stride; }
  int32_t out_stride() const { return along_.out_stride; }

  // Calls visit(in, out, pixels) for pieces of at most `max_pixels`.
  template <class Visit>
  TARN_INLINE void for_each_piece(const uint8_t* in, uint8_t* out, int32_t max_pixels,
                                  Visit visit) const {
    for (int32_t line = 0; line < across_.count; ++line) {
      for (int32_t first = 0; first < along_.count; first += max_pixels) {
        visit(in + line * across_.in_stride + first * along_.in_stride,
              out + line * across_.out_stride + first * along_.out_stride,
              min(along_.count - first, max_pixels));
      }
    }
  }

 private:
  struct Axis {
    int32_t count;
    int32_t in_stride;
    int32_t out_stride;
  };
  Axis along_;
  Axis across_;
};

// The taps, ordered so that neighbouring windows of a line overlap as much as they can. All the
// inputs of a line then make one strip, in which each window is contiguous and starts advance()
// after the last. For a 3x3 window at stride 1, that is three copies for each pixel, and not nine.
class SlidingWindow {
 public:
  static constexpr int32_t kMaxTaps = 128;

  // For 1 to kMaxTaps taps. The advance will be a multiple of `multiple`, a power of two.
  SlidingWindow(const Depthwise& d, const Lines& lines, int32_t multiple);

  int32_t taps() const { return count_; }
  int32_t advance() const { return advance_; }
  const Tap& operator[](int32_t index) const { return taps_[order_[index]]; }

  // How many windows a strip of this length holds.
  int32_t pixels_in(int32_t length) const {
    return static_cast<uint32_t>(length - count_) / static_cast<uint32_t>(advance_) + 1;
  }

  // Calls copy(input, element) to fill a strip for `pixels` windows.
  template <class Element, class Copy>
  TARN_INLINE void fill_strip(const uint8_t* in, int32_t pixels, Element* strip, Copy copy) const {
    if (!kSmallCode && advance_ == 3 && count_ == 9)
      return fill_slices<3>(in, pixels + 2, strip, copy);
    if (!kSmallCode && advance_ == 2 && count_ == 6)
      return fill_slices<2>(in, pixels + 2, strip, copy);
    const int32_t advance = advance_;
    const int32_t stride = stride_;
    const int32_t length = count_ + (pixels - 1) * advance;
    for (int32_t tap = min(advance, count_) - 1; tap >= 0; --tap) {
      // Integers, since pointers would pass the ends of their arrays.
      uintptr_t from = reinterpret_cast<uintptr_t>(in + (*this)[tap].input);
      uintptr_t to = reinterpret_cast<uintptr_t>(strip + tap);
      const auto end = reinterpret_cast<uintptr_t>(strip + length);
      do {
        copy(reinterpret_cast<const uint8_t*>(from), reinterpret_cast<Element*>(to));
        from += stride;
        to += advance * sizeof(Element);
      } while (to < end);
    }
  }

 private:
  bool find_advance();

  // The same in fewer instructions, for a 3x3 window at stride 1, whole or cut by an edge.
  template <int32_t kWidth, class Element, class Copy>
  TARN_INLINE void fill_slices(const uint8_t* in, int32_t slices, Element* strip, Copy copy) const {
    const int32_t stride = stride_;
    uintptr_t from[kWidth];
    TARN_UNROLL for (int32_t i = 0; i < kWidth; ++i) {
      from[i] = reinterpret_cast<uintptr_t>(in + (*this)[i].input);
    }
    const Element* const end = strip + slices * kWidth;
    do {
      TARN_UNROLL for (int32_t i = 0; i < kWidth; ++i) {
        copy(reinterpret_cast<const uint8_t*>(from[i]), strip + i);
        from[i] += stride;
      }
      strip += kWidth;
    } while (strip != end);
  }

  const Tap* taps_;
  int32_t count_;
  int32_t stride_;
  int32_t advance_;
  uint8_t order_[kMaxTaps];
};

}  // namespace tarn::word
