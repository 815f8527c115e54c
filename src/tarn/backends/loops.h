// The micro-kernels that a back end can provide, and exactly what each must do. The other families
// are in binary_loops.h, unary_loops.h, weighted_loops.h and signal_loops.h. A struct whose name
// ends in Loop or Loops holds the micro-kernels for one operation and its types.
//
// A micro-kernel knows nothing of padding, tiles or line buffers: kernels cut their work into
// regular blocks first. Every field named *_step is a stride in bytes, and pointers may have any
// alignment. A micro-kernel touches no byte outside the span from its first element to its last,
// and within that span it writes only its own elements. Where loads must be aligned, as on Xtensa,
// it may read the rest of an aligned word or vector that holds one of those bytes.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/base/fixed_point.h"
#include "tarn/base/tensor.h"

namespace tarn {

// A data type: those of tensors' elements, and the wider ones that accumulators need.
enum class Lane : uint8_t { kF32, kI8, kU8, kI16, kI32, kI64, kF64, kI128, kScaled, kU32, kU64 };

// The sum behind a mean of int64.
struct Int128 {
  uint64_t low;
  int64_t high;
};

// The product of quantised values, fraction * 2^exponent, which no count of factors overflows.
struct Scaled {
  double fraction;
  int64_t exponent;
};

constexpr Lane lane_of(Type type) {
  if (kHasComplex && type == Type::kComplex64) return Lane::kScaled;  // No micro-kernel reads it.
  if (kHasUnsignedWords && type > Type::kBool)
    return type == Type::kUint32 ? Lane::kU32 : Lane::kU64;
  return type == Type::kBool ? Lane::kU8 : static_cast<Lane>(type);
}

template <class T>
inline constexpr Lane kLaneOf = lane_of(TypeOf<T>::kValue);
template <>
inline constexpr Lane kLaneOf<uint32_t> = Lane::kU32;
template <>
inline constexpr Lane kLaneOf<double> = Lane::kF64;
template <>
inline constexpr Lane kLaneOf<Int128> = Lane::kI128;
template <>
inline constexpr Lane kLaneOf<Scaled> = Lane::kScaled;

constexpr int32_t size_of(Lane lane) {
  constexpr uint32_t kLog2s = 032443321002;  // An octal digit for each Lane, from the right.
  return 1 << (kLog2s >> 3 * static_cast<int32_t>(lane) & 7);
}

// The arguments that most micro-kernels share: rows x pixels x lanes elements, in and out. The
// lanes are the innermost dimension, usually channels, and are contiguous.
struct Block {
  const uint8_t* in;
  uint8_t* out;
  int32_t rows;
  int32_t pixels;
  int32_t lanes;
  int32_t in_row_step;
  int32_t in_pixel_step;
  int32_t out_row_step;
  int32_t out_pixel_step;
};

// The range that results are clamped to. Float results use the bits as floats. A NaN passes.
struct ClampRange {
  int32_t low = 0;
  int32_t high = 0;

  float float_low() const { return bit_cast<float>(low); }
  float float_high() const { return bit_cast<float>(high); }
};

template <class T>
constexpr bool is_whole_range(ClampRange clamp_range) {
  return clamp_range.low == lowest<T>() && clamp_range.high == highest<T>();
}
using Limits = ClampRange;  // The name that released back ends know.

// ---- Reductions, or "folds": many elements to one accumulator. Pools are built on these too. ----

// kMax and kMin ignore NaN. Sums and products of int32 and int64 elements wrap, and kernels never
// overflow those of narrower ones. kSquares, and kProduct into Scaled, subtract the zero point from
// each element first.
enum class FoldOp : uint8_t { kMax, kMin, kSum, kSquares, kProduct };

struct FoldKind {
  FoldOp op;
  Lane element;
  Lane total;  // The accumulator.
};

// A reduction over a window, whose elements are its taps. Each output reduces tap_rows x
// tap_columns elements, counted from its own place in `in`. With no taps it is the operation's
// identity. `out` may equal `in` if the block is one contiguous run of lanes and the taps lie
// ahead.
struct Fold : Block {
  int32_t tap_rows;
  int32_t tap_columns;
  int32_t tap_row_step;
  int32_t tap_column_step;
  int32_t zero_point;
  bool merge;        // Combine the result with what `out` holds.
  float factor = 1;  // Then multiplies a float sum, which saves a mean a second pass.
};

// A running reduction, such as a prefix sum, down `available` input rows. Output row 0 reduces the
// `first` rows, and each later one `each` more for as long as they last. Row strides may be
// negative.
struct Scan : Block {
  int32_t available;
  int32_t first;
  int32_t each;
  int32_t zero_point;
  bool merge;
};

struct FoldLoops {
  void (*fold)(const Fold&);
  // Optional. The same for one lane, one tap row, contiguous tap columns and a factor of 1.
  void (*fold_runs)(const Fold&);
  // Optional.
  void (*scan)(const Scan&);
  // How many accumulators one instruction handles. Kernels use it to estimate each method's cost.
  int32_t width;
  // Optional, for sums. It also divides by the number of taps as MapOp::kDivide does, and writes
  // elements, unclamped. It never merges. False if it doesn't take this block, and wrote nothing.
  bool (*average)(const Fold&) = nullptr;
};

// ---- Maps: one element to one element. `out` may equal `in` if the two have one size. ----

// With x the input, and every result but kDequantize's clamped to MapParams::limits:
enum class MapOp : uint8_t {
  kClamp,       // x
  kDivide,      // x / count, halves away from zero. The quotient fits the output type.
  kTruncate,    // x / count, toward zero. Not clamped.
  kRequantize,  // rescale(x - offset, multiplier) + zero_point. Only an int32 x - offset may wrap.
  kLeaky,       // The same, by `below_zero` where x < offset. Float: x * factor where x < 0.
  kScale,       // x * factor
  kRoot,        // sqrt(x / count). Quantised: round(that * factor) + zero_point.
  kQuantize,    // round(x / factor) + zero_point
  kDequantize,  // (x - offset) * factor
  kProduct,     // round(x * factor^count / divisor) + zero_point
  kDivideEach,  // As kDivide, kScale by 1 / count, or kRoot, with each lane's count multiplied by
  kScaleEach,   // 1 / lane_shares[lane]. These three are optional. kDivideEach is only asked for
  kRootEach,    // where the whole count times the largest quotient is at most 2^19.
};

struct MapKind {
  MapOp op;
  Lane from;
  Lane to;
};

struct MapParams {
  int64_t offset = 0;
  Pointer<const uint8_t> lane_shares;
  Multiplier multiplier;
  Multiplier below_zero;  // A negative value scales by its magnitude, then negates.
  int32_t zero_point = 0;
  int32_t count = 0;
  float factor = 0;
  float divisor = 0;
  ClampRange limits;  // The clamp range.
};

struct MapLoop {
  void (*map)(const Block&, const MapParams&);
};

// ---- Searches: argmax and argmin. ----

struct SearchKind {
  FoldOp op;  // kMax or kMin.
  Lane element;
};

// Each output is the index of the first extreme among `taps` >= 1 elements, ignoring NaN.
struct Search : Block {
  int32_t taps;
  int32_t tap_step;
  int32_t index_bytes;  // 4 or 8.
};

struct SearchLoop {
  void (*search)(const Search&);
};

}  // namespace tarn
