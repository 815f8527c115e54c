// Pooling with no model, arena or interpreter. See docs/kernels.md.
#pragma once

#include "tarn/backend.h"
#include "tarn/base/status.h"
#include "tarn/base/tensor.h"

namespace tarn {

enum class Pool : uint8_t { kAverage, kMax, kL2 };

struct PoolOptions {
  int32_t window_height = 1;
  int32_t window_width = 1;
  int32_t stride_height = 1;
  int32_t stride_width = 1;
  Padding padding = Padding::kValid;
  Activation activation = Activation::kNone;
  Quantization input = {};  // Unused for float.
  Quantization output = {};
  const Backend* backend = nullptr;  // Null: the fastest.
  // Optional working memory, in place of a small buffer on the stack. It never changes an integer
  // result, but large overlapping windows run faster with a few rows' worth.
  Memory scratch = {};
};

// The shape that pooling a [batch, height, width, channels] input gives.
Status pool_output_shape(const Shape& shape, const PoolOptions& options, Shape* output_shape);

// Pools `input` into `output`, which has room for `output_capacity` elements and doesn't overlap
// it. The type is float32, int8, uint8 or int16. On an error nothing is written.
Status pool(Pool kind, Type type, const void* input, const Shape& shape, const PoolOptions& options,
            void* output, size_t output_capacity);

// Not for callers: the parts of the next function.
namespace detail {
template <class T>
Status average_or_max_pool(Pool kind, const T* input, const Shape& shape,
                           const PoolOptions& options, T* output, size_t output_capacity);
Status l2_pool(Type type, const void* input, const Shape& shape, const PoolOptions& options,
               void* output, size_t output_capacity);
}  // namespace detail

// This form links only the micro-kernels of its type, and those of kL2 only if `kind` may be that.
template <class T>
[[gnu::always_inline]] inline Status pool(Pool kind, const T* input, const Shape& shape,
                                          const PoolOptions& options, T* output,
                                          size_t output_capacity) {
  constexpr Type kType = TypeOf<T>::kValue;
  if constexpr (kType == Type::kFloat32 || is_quantized(kType)) {
    if (kind == Pool::kL2)
      return detail::l2_pool(kType, input, shape, options, output, output_capacity);
    return detail::average_or_max_pool(kind, input, shape, options, output, output_capacity);
  } else {
    return pool(kind, kType, input, shape, options, output, output_capacity);
  }
}

// Where in its window each of a max pool's results lies, counting the window's cells row by row.
// The first wins a tie.
Status max_pool_indices(Type type, const void* input, const Shape& shape,
                        const PoolOptions& options, int32_t* indices, size_t capacity);

template <class T>
Status max_pool_indices(const T* input, const Shape& shape, const PoolOptions& options,
                        int32_t* indices, size_t capacity) {
  return max_pool_indices(TypeOf<T>::kValue, input, shape, options, indices, capacity);
}

// Puts pooled values back at such indices, among real zeros. `shape` and `options` are the pool's,
// so the output has that shape.
Status unpool(Type type, const void* pooled, const int32_t* indices, const Shape& shape,
              const PoolOptions& options, void* output, size_t output_capacity);

template <class T>
Status unpool(const T* pooled, const int32_t* indices, const Shape& shape,
              const PoolOptions& options, T* output, size_t output_capacity) {
  return unpool(TypeOf<T>::kValue, pooled, indices, shape, options, output, output_capacity);
}

}  // namespace tarn
