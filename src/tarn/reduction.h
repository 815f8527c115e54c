// Reductions with no model, arena or interpreter. See docs/kernels.md.
#pragma once

#include "tarn/backend.h"
#include "tarn/base/status.h"
#include "tarn/base/tensor.h"

namespace tarn {

enum class Reduction : uint8_t { kMean, kSum, kMax, kMin, kProduct, kAll, kAny };

// The axes to reduce: Axes{1, 2}. They may be negative, repeated or unordered. Axes{} is none.
class Axes {
 public:
  constexpr Axes() = default;
  template <class... Rest>
  constexpr Axes(int64_t first, Rest... rest) {
    add(first);
    (add(rest), ...);
  }

  constexpr void add(int64_t axis) {
    const bool possible = axis >= -kMaxRank && axis < kMaxRank;
    named_ |= uint32_t{1} << (possible ? axis + kMaxRank : 2 * int64_t{kMaxRank});
  }

  // Bit i is set if axis i of a tensor of this rank is reduced. -1 if an axis is out of range.
  constexpr int32_t mask(int32_t rank) const {
    if (rank < 0 || rank > kMaxRank) return -1;
    const uint32_t all = (uint32_t{1} << rank) - 1;
    const uint32_t from_end = named_ >> (kMaxRank - rank) & all;
    const uint32_t from_start = named_ >> kMaxRank & all;
    const bool in_range = named_ == (from_end << (kMaxRank - rank) | from_start << kMaxRank);
    return in_range ? static_cast<int32_t>(from_end | from_start) : -1;
  }

 private:
  uint32_t named_ = 0;  // Bit kMaxRank + axis; the bit above those stands for any other axis.
};

struct ReduceOptions {
  Axes axes = {};
  bool keep_dims = false;
  Quantization input = {};  // Used for int8, uint8 and int16.
  Quantization output = {};
  const Backend* backend = nullptr;  // Null: the fastest.
  Memory scratch = {};               // Optional working memory, in place of a small stack buffer.
};

Status reduce_output_shape(const Shape& shape, const ReduceOptions& options, Shape* output_shape);

// Reduces `input` into `output`, which has room for `output_capacity` elements and doesn't overlap
// it. kAll and kAny take bool, and the others every other type. On an error nothing is written.
Status reduce(Reduction kind, Type type, const void* input, const Shape& shape,
              const ReduceOptions& options, void* output, size_t output_capacity);

// Not for callers: the parts of the next function.
namespace detail {
template <class T>
Status mean_or_sum(Reduction kind, const T* input, const Shape& shape, const ReduceOptions& options,
                   T* output, size_t output_capacity);
template <class T>
Status max_or_min(Reduction kind, const T* input, const Shape& shape, const ReduceOptions& options,
                  T* output, size_t output_capacity);
}  // namespace detail

// A mean, sum, maximum or minimum of floats or quantised values links only the micro-kernels of its
// type, where `kind` is a constant.
template <class T>
[[gnu::always_inline]] inline Status reduce(Reduction kind, const T* input, const Shape& shape,
                                            const ReduceOptions& options, T* output,
                                            size_t output_capacity) {
  constexpr Type kType = TypeOf<T>::kValue;
  if constexpr (kType == Type::kFloat32 || is_quantized(kType)) {
    if (kind == Reduction::kMean || kind == Reduction::kSum) {
      return detail::mean_or_sum(kind, input, shape, options, output, output_capacity);
    }
    if (kind == Reduction::kMax || kind == Reduction::kMin) {
      return detail::max_or_min(kind, input, shape, options, output, output_capacity);
    }
  }
  return reduce(kind, kType, input, shape, options, output, output_capacity);
}

// How a window moves along one axis. By default it doesn't. Padding is never part of a result, so a
// mean counts only what lies inside.
struct WindowAxis {
  int32_t window = 1;
  int32_t stride = 1;
  int32_t dilation = 1;
  int32_t pad_before = 0;
  int32_t pad_after = 0;
};

struct WindowOptions {
  // For each of the input's axes. A window may slide along three neighbours, or along any two.
  WindowAxis axes[kMaxRank] = {};
  Quantization input = {};  // Used for int8, uint8 and int16.
  Quantization output = {};
  const Backend* backend = nullptr;
  Memory scratch = {};
};

Status reduce_window_output_shape(const Shape& shape, const WindowOptions& options,
                                  Shape* output_shape);

// A pool of one to three dimensions, in any order of axes: kMean, kSum, kMax or kMin of each
// window.
Status reduce_window(Reduction kind, Type type, const void* input, const Shape& shape,
                     const WindowOptions& options, void* output, size_t output_capacity);

template <class T>
Status reduce_window(Reduction kind, const T* input, const Shape& shape,
                     const WindowOptions& options, T* output, size_t output_capacity) {
  return reduce_window(kind, TypeOf<T>::kValue, input, shape, options, output, output_capacity);
}

// Reduces the slices along the first axis that have the same id, into that slice of an output which
// has `segments`: kSum, kMax, kMin or kProduct. Slices with negative ids are left out.
Status reduce_segments(Reduction kind, Type type, const void* input, const Shape& shape,
                       const int32_t* ids, int32_t segments, void* output, size_t output_capacity,
                       const Backend* backend = nullptr);

template <class T>
Status reduce_segments(Reduction kind, const T* input, const Shape& shape, const int32_t* ids,
                       int32_t segments, T* output, size_t output_capacity,
                       const Backend* backend = nullptr) {
  return reduce_segments(kind, TypeOf<T>::kValue, input, shape, ids, segments, output,
                         output_capacity, backend);
}

// Where along the last axis the `k` largest values are, the largest first. The first wins a tie.
Status top_k(Type type, const void* input, const Shape& shape, int32_t k, int32_t* indices,
             size_t capacity, const Backend* backend = nullptr);

template <class T>
Status top_k(const T* input, const Shape& shape, int32_t k, int32_t* indices, size_t capacity,
             const Backend* backend = nullptr) {
  return top_k(TypeOf<T>::kValue, input, shape, k, indices, capacity, backend);
}

// For Lp and generalised-mean pools: each of `count` elements to a power, or its sign. The sign of
// a NaN is 0.
Status power(const float* input, size_t count, float exponent, float* output,
             const Backend* backend = nullptr);
Status sign(const float* input, size_t count, float* output, const Backend* backend = nullptr);

enum class Extreme : uint8_t { kMax, kMin };

// ARG_MAX and ARG_MIN: where along `axis` the extreme value is. The first wins a tie. The output
// has the input's shape without that axis, and is int32 or int64.
Status arg_extreme(Extreme kind, Type type, const void* input, const Shape& shape, int32_t axis,
                   Type index_type, void* output, size_t output_capacity,
                   const Backend* backend = nullptr);

template <class T, class Index>
Status arg_extreme(Extreme kind, const T* input, const Shape& shape, int32_t axis, Index* output,
                   size_t output_capacity, const Backend* backend = nullptr) {
  return arg_extreme(kind, TypeOf<T>::kValue, input, shape, axis, TypeOf<Index>::kValue, output,
                     output_capacity, backend);
}

}  // namespace tarn
