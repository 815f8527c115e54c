// The micro-kernels for matrix products (GEMM) and depthwise convolution, under the rules of
// loops.h.
#pragma once

#include "tarn/backends/loops.h"
#include "tarn/base/trimming.h"

namespace tarn {

// Elements are float with float weights, or int8 or int16 with int8 weights. In a matrix product,
// int16 elements may also have int16 weights. int16 elements have the zero point 0.

constexpr bool kHasFloat = has_type(Type::kFloat32);
constexpr bool kHasInt16 = has_type(Type::kInt16);

// Whether the elements are of type T. In a build without that type it is a constant false, so the
// code that it guards drops out.
template <class T>
TARN_INLINE constexpr bool is_kept(Lane element) {
  constexpr bool kKept = has_type(TypeOf<T>::kValue);
  return kKept && element == kLaneOf<T>;
}

// A sum of this many products of int16 and int8 fits 32 bits.
constexpr int32_t kMaxInt16Depth = 511;

// The output stage: biases and requantisation, which turn accumulators into outputs. The arrays
// start at the first channel of the call.
struct Channels {
  const uint8_t* bias;         // Of the sums' type, or null.
  const uint8_t* multipliers;  // int32: 0, or at least 2^30.
  const int8_t* shifts;
  bool per_channel;  // If not, the first multiplier and shift serve all.
  bool shrinks;      // Every multiplier but 0 is known to have a negative shift.
  bool wide;         // For int16: sums are int64. If not, they fit int32, with their biases.
  bool rounds_once;  // For int16: rescale_once takes the place of rescale.
  int32_t input_zero_point;
  int32_t zero_point;
  ClampRange limits;

  Multiplier multiplier(int32_t channel) const {
    const int32_t index = per_channel ? channel : 0;
    return {load<int32_t>(multipliers, index), shifts[index]};
  }

  // Without the channels before `first`.
  Channels from(int32_t first) const {
    Channels rest = *this;
    if (bias != nullptr) rest.bias += first * (wide ? 8 : 4);
    if (per_channel) {
      rest.multipliers += 4 * first;
      rest.shifts += first;
    }
    return rest;
  }
};

// a * m with one rounding, halves up. The multiplier's low 16 bits are 0, and |a| <= 2^47.
constexpr int64_t rescale_once(int64_t a, Multiplier m) {
  const int64_t product = a * (m.value >> 16);
  const int32_t bits = 15 - m.shift;
  if (bits > 0) return ((product >> (bits - 1)) + 1) >> 1;
  return clamp<int64_t>(product, INT32_MIN, INT32_MAX) * (int32_t{1} << -bits);
}

// out[pixel][channel] = bias[channel] + the sum over depth of patch[pixel] * weights[channel]. In a
// GEMM's terms, pixels is M, channel_count is N and depth is K. A patch is a row of the im2col
// matrix.
struct Matmul {
  const uint8_t* patches;
  const uint8_t* weights;  // A row for each channel, or the panel that holds the first.
  uint8_t* out;
  int32_t pixels;
  int32_t depth;
  int32_t channel_count;
  int32_t patch_step;
  int32_t weight_step;  // From row to row, or panel to panel.
  int32_t out_step;
  int32_t skip;   // Channels of the first panel that come before the first wanted one.
  bool raw_sums;  // Write the sums as they are. Never asked of packed weights.
  Channels channels;
};

// The pieces of a patch that lies in an image. The rest of its depth counts as zeros.
struct Runs {
  int32_t count;
  int32_t length;      // In elements.
  int32_t step;        // From one's first element to the next one's.
  int32_t first;       // The first one's place in the depth,
  int32_t depth_step;  // and how much further each next one's is.
};

// The operators that ask for int16 outputs.
constexpr bool kHasRecurrentLayers =
    has_operator(Builtin::kSvdf, Builtin::kUnidirectionalSequenceLstm);

// With TARN_SMALL_CODE, only int16 and recurrent layers have a micro-kernel with `pack_patches`.
constexpr bool kPacksPatches = !kSmallCode || kHasInt16 || kHasRecurrentLayers;

struct MatmulKind {
  Lane element;
  int32_t pixels;  // In the whole output.
  int32_t depth;
  int32_t channels;
  bool may_pack;               // If not, the result must have no `pack`,
  bool may_fold_bias = true;   // and likewise no `fold_bias`.
  bool int16_weights = false;  // With int16 elements, and wide sums.
  bool int16_outputs = false;  // With int8 elements: `multiply_to_int16` would be of use.
  // With int8 elements and `may_pack`, ahead of time. The compiler has proved that no weight is
  // -128, that every multiplier shrinks, and that each sum of products fits kBoundedSumBits.
  bool bounded_sums = false;
  bool winograd = false;  // With int8 elements, ahead of time: `winograd` would be of use.
  // The program is for a build with TARN_SMALL_CODE, which this may not be.
  bool small_code = false;
  // With `bounded_sums`. It has also proved that the layer has a ReLU or the like, so that it
  // doesn't matter how negative sums round, and that is_rectifiable holds for every channel.
  bool rectifies = false;
};

constexpr int32_t kBoundedSumBits = 24;  // With the sign.
constexpr int32_t kMaxPanelChannels = 64;

// Whether a channel leaves room to double its sums, and to add a zero point before shifting right.
constexpr int32_t kMaxRectifiedBias = 1 << 29;  // Either way.
constexpr int32_t kMinRectifiedShift = -23;
constexpr bool is_rectifiable(Multiplier m, int32_t bias) {
  return m.value != 0 && m.shift >= kMinRectifiedShift && bias >= -kMaxRectifiedBias &&
         bias <= kMaxRectifiedBias;
}

struct WinogradLoops;

// What the bytes of patches of this type hold in the padding.
constexpr uint8_t padding_byte(Lane patch, int32_t zero_point) {
  if (patch == Lane::kI8) return static_cast<uint8_t>(zero_point);
  return static_cast<uint8_t>(!kSmallCode && patch == Lane::kU8 ? zero_point + 128 : 0);
}

struct MatmulLoops {
  void (*multiply)(const Matmul&);
  // im2col: copies a block of the input into patches.
  void (*gather)(const Block&, int32_t zero_point);
  // The patches' type: that of the elements, kI16 for elements less their zero point, or kU8 for
  // int8 plus 128. Patches start at multiples of 8 bytes if their sizes are such, and may overlap.
  // `gather` may reorder each `depth_multiple` elements.
  Lane patch;
  // Patches are padded with real zeros to a multiple of this depth, a power of two.
  int32_t depth_multiple;
  // It is fastest on a multiple of this many pixels.
  int32_t pixel_block;
  // If `pack` is set, the weights are repacked at load, into panels of a power of two of channels.
  // A panel has a row for each index of the padded depth, then extra bytes for its biases and
  // multipliers. `from` is one panel's weights and channels.
  int32_t panel_channels = 0;
  int32_t panel_row_bytes = 0;
  int32_t panel_extra_bytes = 0;
  void (*pack)(const Matmul& from, uint8_t* panel) = nullptr;
  // Precomputes biases, if set. It writes an int32 for each channel: the bias less the input's zero
  // point times the sum of the weights. `multiply` then gets those as its biases. A host that
  // compiles a model for a device calls this and `pack`, so both must run on any processor.
  void (*fold_bias)(const Matmul& from, uint8_t* biases) = nullptr;
  // If set, a call gains little from more pixels than this, and large patches get no more scratch.
  int32_t enough_pixels = 0;
  // Optional, for int8. As `multiply`, but the outputs are int16, which saves a recurrent layer a
  // pass over raw sums. It is only given multipliers that shrink.
  void (*multiply_to_int16)(const Matmul&) = nullptr;
  // If set, `gather` only copies elements, and this turns one row of such plain patches into the
  // micro-kernel's own, in any order that it likes. Pixels that are contiguous come straight here.
  // The two may share memory: the plain patches then have the padded depth, and end one plain patch
  // or more after the others.
  void (*pack_patches)(const Block&, int32_t zero_point) = nullptr;
  // Optional. A back end offers it if it is faster than its own `multiply`.
  const WinogradLoops* winograd = nullptr;
  // An input of this size stays in a cache, so it may be read in any order.
  int32_t cached_bytes = 16384;
  // Optional, for floats. As `multiply`, with patches that are in pieces.
  void (*multiply_runs)(const Matmul&, const Runs&) = nullptr;
};

constexpr MatmulLoops with_winograd(MatmulLoops loops, const WinogradLoops& winograd) {
  loops.winograd = &winograd;
  return loops;
}

constexpr MatmulLoops with_int16_outputs(MatmulLoops loops, void (*multiply)(const Matmul&)) {
  loops.multiply_to_int16 = multiply;
  return loops;
}

constexpr MatmulLoops with_packed_patches(MatmulLoops loops, void (*pack)(const Block&, int32_t)) {
  loops.pack_patches = pack;
  return loops;
}

// One position of a filter: where its weight and its input lie, in bytes from `weights` and `in`.
struct Tap {
  int32_t input;
  int32_t weight;
};

// Lanes are output channels, and lane i reads input channel (phase + i) / depth_multiplier.
struct Depthwise : Block {
  const uint8_t* weights;
  const Tap* taps;
  int32_t tap_count;
  int32_t depth_multiplier;
  int32_t phase;
  Channels channels;
};

// The same over planes. A plane is a copy of one input channel as int16, less the zero point and
// with its padding, so that neighbouring outputs can share their loads. Its lines are the image's
// rows or its columns. Multipliers shrink, and int16 has narrow sums and rounds once.
//
// A back end with vectors may interleave instead. It then has one plane, for up to kMaxCount lanes,
// and each position has kInterleavedBytes in any form in which zeros are padding.
struct Planes {
  static constexpr int32_t kMaxCount = 4;
  static constexpr int32_t kInterleavedBytes = 16;
  static constexpr int32_t kMaxTapLines = 10;
  static constexpr int32_t kMaxTapsInLine = 11;
  static constexpr int32_t kSpareBytes = 64;  // They may be read, after the last plane.

  struct Axis {
    int32_t outputs;
    int32_t taps;
    int32_t stride;  // Of the window, in positions. Along a line it is 1 or 2.
    int32_t weight_step;
    int32_t out_step;
  };

  const uint8_t* planes;  // Every line is aligned to 4 bytes.
  int32_t plane_step;
  int32_t line_step;
  Axis across;
  Axis along;
  const uint8_t* weights;
  uint8_t* out;
  int32_t lanes;  // Lane i reads plane (phase + i) / depth_multiplier.
  int32_t depth_multiplier;
  int32_t phase;
  Channels channels;
};

// Whole rows of an int8 convolution with a 3x3 window, their edges included. `in` is the centre of
// the first window, and every window's centre is inside the tensor. Multipliers shrink.
struct Depthwise3x3 : Block {
  // There are at least this many lanes. A depth multiplier but 1 is a multiple of it, as the lanes
  // and the phase then are.
  static constexpr int32_t kLanes = 4;

  int32_t stride;       // 1 or 2, along a row.
  int32_t column_step;  // From one input pixel to the next.
  // From a window's centre to its other rows, or 0 for a row of padding.
  int32_t above;
  int32_t below;
  bool starts_in_padding;  // Each row's first window does.
  bool ends_in_padding;    // Likewise its last.
  const uint8_t* weights;
  int32_t weight_row_step;
  int32_t weight_column_step;
  int32_t depth_multiplier;
  int32_t phase;
  Channels channels;

  // Calls visit(first lane, its first centre) for each group of kLanes. The last may overlap the
  // one before it.
  template <class Visit>
  TARN_INLINE void for_each_group(Visit visit) const {
    TARN_ROLLED for (int32_t next = 0; next < lanes; next += kLanes) {
      const int32_t lane = min(next, lanes - kLanes);
      visit(lane, in + (depth_multiplier == 1 ? lane : (phase + lane) / depth_multiplier));
    }
  }
};

struct DepthwiseKind {
  Lane element;
  int32_t taps;
  int32_t depth_multiplier;
  // If the layer could go by planes or as Depthwise3x3: its output channels, and the outputs along
  // its longer side. Otherwise 0.
  int32_t channels = 0;
  int32_t line_length = 0;
  // If it could go as Depthwise3x3, the larger of its strides. Otherwise 0.
  uint8_t stride_of_3x3 = 0;
  bool in_bands = false;  // Calls are likely to have only a row or two.
};

struct DepthwiseLoop {
  void (*convolve)(const Depthwise&);
  // Optional, as a pair. `spread` copies the input channels that a job reads into its planes. The
  // block's pixels run along a line.
  void (*spread)(const Block&, const Planes&) = nullptr;
  void (*convolve_planes)(const Planes&) = nullptr;
  void (*convolve_3x3)(const Depthwise3x3&) = nullptr;  // Optional.
  bool interleaves = false;                             // Its planes.
};

// The names that released back ends know.
constexpr int32_t kMostInt16Terms = kMaxInt16Depth;
constexpr int32_t kMostPanelChannels = kMaxPanelChannels;

}  // namespace tarn
