#include "tarn/backends/word/output_stage.h"

#include "tarn/backends/portable/weighted.h"

// Compilers for Xtensa make neither a zero-overhead loop nor CLAMPS reliably, so there the usual
// loop is assembly.
#if TARN_XTENSA_HAS(LOOPS) && TARN_XTENSA_HAS(MUL32_HIGH) && TARN_XTENSA_HAS(MINMAX)
#define TARN_XTENSA_OUTPUT_LOOP 1
#else
#define TARN_XTENSA_OUTPUT_LOOP 0
#endif

namespace tarn::word {
namespace {

#if TARN_XTENSA_OUTPUT_LOOP && TARN_XTENSA_HAS(CLAMPS)
constexpr bool kHasClamps = true;
#else
constexpr bool kHasClamps = false;
#endif

// kSigned is false where a ReLU clamps all that lies below the zero point. kSaturates says that
// the clamp range is all of int8, and that CLAMPS applies it.
template <bool kSigned, bool kSaturates>
void write_quickly(const ChannelOutput& channel, const int32_t* sums, int32_t count, uint8_t* out,
                   int32_t stride) {
  const QuickShrink scale = channel.scale;
  const int32_t bias = wrapping_shift_left(channel.bias, 2);
  // CLAMPS needs no limits, so any value that is in a register already stands in.
  const int32_t low = kSaturates ? stride : channel.channels->limits.low;
  const int32_t high = kSaturates ? stride : channel.channels->limits.high;
#if TARN_XTENSA_OUTPUT_LOOP
  // The pointers move in the cycles after the load and the multiplication, which would stall.
  int32_t x;
  int32_t sign = scale.shift;
  asm volatile(
      "ssr %[sign]\n"
      "sub %[out], %[out], %[stride]\n"
      "loopnez %[count], 1f\n"
      "l32i %[x], %[sums], 0\n"
      "addi %[sums], %[sums], 4\n"
      "addx4 %[x], %[x], %[bias]\n"
      "mulsh %[x], %[x], %[multiplier]\n"
      "add %[out], %[out], %[stride]\n"
      ".if %[is_signed]\n"
      "srai %[sign], %[x], 31\n"
      "addx2 %[x], %[sign], %[x]\n"
      ".endif\n"
      "add %[x], %[x], %[addend]\n"
      "sra %[x], %[x]\n"
      ".if %[saturates]\n"
      "clamps %[x], %[x], 7\n"
      ".else\n"
      "max %[x], %[x], %[low]\n"
      "min %[x], %[x], %[high]\n"
      ".endif\n"
      "s8i %[x], %[out], 0\n"
      "1:"
      : [x] "=&r"(x), [sign] "+&r"(sign), [sums] "+&r"(sums), [out] "+&r"(out), [count] "+&r"(count)
      : [stride] "r"(stride), [bias] "r"(bias), [multiplier] "r"(scale.multiplier),
        [addend] "r"(scale.addend), [low] "r"(low), [high] "r"(high), [is_signed] "n"(int{kSigned}),
        [saturates] "n"(int{kSaturates})
      : TARN_XTENSA_CLOBBERS);
#else
  for (const int32_t* const end = sums + count; sums != end; ++sums, out += stride) {
    const int32_t quadruple = wrapping_add(wrapping_shift_left(*sums, 2), bias);
    const int32_t x = max(scale.of_quadruple<kSigned>(quadruple), low);
    *out = static_cast<uint8_t>(x);
    // A second store keeps this rare case out of line, so that the usual one takes no branch.
    if (__builtin_expect(x > high, 0))
      *static_cast<volatile uint8_t*>(out) = static_cast<uint8_t>(high);
  }
#endif
}

// The portable arithmetic, for the rare multiplier that doesn't scale down.
template <class T>
TARN_NOINLINE T finish_slowly(int32_t sum, int32_t multiplier, int8_t shift,
                              const Channels& channels) {
  if (multiplier == 0) return portable::to_quantized<T>(0, channels.zero_point, channels.limits);
  Channels one = channels;
  one.multipliers = reinterpret_cast<const uint8_t*>(&multiplier);
  one.shifts = &shift;
  return portable::Weighted<T>::finish(sum, one, 0);
}

// What turns any sum, with its bias, into an element.
template <class T>
class Finish {
 public:
  TARN_INLINE explicit Finish(const Channels& channels)
      : channels_(channels),
        zero_point_(sizeof(T) == 1 ? channels.zero_point : 0),
        limits_(channels.limits),
        rounds_once_(sizeof(T) == 2 && channels.rounds_once) {}

  static constexpr bool shrinks(Multiplier m) { return m.shift <= -kBytes<T>; }

  TARN_INLINE T shrink(int32_t sum, Multiplier m) const {
    const int32_t x =
        rounds_once_ ? ((high_word(sum, m.value) >> (-m.shift - 2)) + 1) >> 1 : Shrink(m)(sum);
    return static_cast<T>(clamp(x + zero_point_, limits_.low, limits_.high));
  }

  TARN_INLINE T operator()(int32_t sum, Multiplier m) const {
    if (__builtin_expect(shrinks(m), 1)) return shrink(sum, m);
    return finish_slowly<T>(sum, m.value, static_cast<int8_t>(m.shift), channels_);
  }

 private:
  const Channels& channels_;
  int32_t zero_point_;
  ClampRange limits_;
  bool rounds_once_;
};

template <class T>
void write_general(const ChannelOutput& channel, const int32_t* sums, int32_t count, uint8_t* out,
                   int32_t stride) {
  const Finish<T> finish(*channel.channels);
  const Multiplier m{channel.scale.multiplier, channel.scale.shift};
  const int32_t bias = channel.bias;
  const int32_t* const end = sums + count;
  if (!kSmallCode && Finish<T>::shrinks(m)) {
    for (; sums != end; ++sums, out += stride)
      store(out, 0, finish.shrink(wrapping_add(*sums, bias), m));
  }
  for (; sums != end; ++sums, out += stride) store(out, 0, finish(wrapping_add(*sums, bias), m));
}

void write_raw(const ChannelOutput& channel, const int32_t* sums, int32_t count, uint8_t* out,
               int32_t stride) {
  for (int32_t i = 0; i < count; ++i)
    store(out + i * stride, 0, wrapping_add(sums[i], channel.bias));
}

// QuickShrink's range is shared equally between the bias and the products.
constexpr int32_t kMaxQuickBias = QuickShrink::kLimit / 2;
constexpr int32_t kMaxQuickDepth = kMaxQuickBias / (255 * 128);

}  // namespace

template <class T>
OutputStage<T>::OutputStage(const Channels& channels, int32_t depth, bool raw_sums)
    : channels_(channels), raw_sums_(raw_sums) {
  if (!kSame<T, int8_t> || raw_sums || depth > kMaxQuickDepth) return;
  quick_ = write_quickly<true, false>;
  if (kSmallCode) return;
  const ClampRange limits = channels.limits;
  const bool is_signed = limits.low < channels.zero_point;
  if (kHasClamps && limits.low == INT8_MIN && limits.high == INT8_MAX) {
    quick_ = is_signed ? write_quickly<true, kHasClamps> : write_quickly<false, kHasClamps>;
  } else if (!is_signed) {
    quick_ = write_quickly<false, false>;
  }
}

template <class T>
template <class Visit>
TARN_INLINE void OutputStage<T>::for_each_channel(int32_t first, int32_t count, Visit visit) const {
  const Channels& c = channels_;
  const int32_t own = c.per_channel ? 1 : 0;
  const uint8_t* multiplier = c.multipliers + 4 * own * first;
  const int8_t* shift = c.shifts + own * first;
  const uint8_t* const biases = c.bias;
  if (kSmallCode || biases == nullptr ||
      (address_bits(biases) | address_bits(multiplier)) % 4 != 0) {
    for (int32_t i = first; i < first + count; ++i, multiplier += 4 * own, shift += own) {
      visit(biases == nullptr ? 0 : load<int32_t>(biases, i), {load<int32_t>(multiplier), *shift});
    }
    return;
  }
  const uint8_t* bias = biases + 4 * first;
  for (const uint8_t* const end = bias + 4 * count; bias != end; bias += 4) {
    visit(load_aligned<int32_t>(bias), {load_aligned<int32_t>(multiplier), *shift});
    multiplier += 4 * own;
    shift += own;
  }
}

template <class T>
void OutputStage<T>::prepare(int32_t first, int32_t count, ChannelOutput* outputs) const {
  const ChannelOutput::Loop quick = quick_;
  const ChannelOutput::Loop general = raw_sums_ ? write_raw : write_general<T>;
  const Channels* const channels = &channels_;
  const int32_t zero_point = channels->zero_point;
  const uint32_t quick_shifts = quick != nullptr ? QuickShrink::kMaxShiftWithZeroPoint : 0;
  for_each_channel(first, count, [&](int32_t bias, Multiplier m) {
    // The top bits of a bias within the range are all 0 or all 1.
    const auto excess = static_cast<uint32_t>((bias >> floor_log2(kMaxQuickBias)) + 1) >> 1;
    // As one number, the two conditions take one branch.
    uint32_t shift = static_cast<uint32_t>(~m.shift) | excess << 8;
    keep_in_register(shift);
    if (kSame<T, int8_t> && __builtin_expect(shift < quick_shifts, 1)) {
      *outputs++ = {quick, channels, bias, QuickShrink::of(m, zero_point)};
    } else {
      keep_in_register(bias);
      *outputs++ = {general, channels, bias, {m.value, 0, m.shift}};
    }
  });
}

template <class T>
void OutputStage<T>::write_pixel(int32_t first, int32_t count, const int32_t* sums,
                                 uint8_t* out) const {
  if (raw_sums_) {
    for (int32_t i = first; i < first + count; ++i) {
      store(out, i, wrapping_add(*sums++, portable::bias_of<int32_t>(channels_, i)));
    }
    return;
  }
  const Finish<T> finish(channels_);
  out += first * kBytes<T>;
  for_each_channel(first, count, [&](int32_t bias, Multiplier m) {
    store(out, 0, finish(wrapping_add(*sums++, bias), m));
    out += sizeof(T);
  });
}

template class OutputStage<int8_t>;
template class OutputStage<int16_t>;

}  // namespace tarn::word
