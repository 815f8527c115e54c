// pool, reduce and arg_extreme: check the arguments, prepare, and run the whole output.
#include "tarn/api/plain_call.h"
#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"
#include "tarn/kernels/pooling/search.h"

namespace tarn {
namespace {

using namespace plain;

TARN_NOINLINE Status reduce_whole(const ReducerSpec& spec, const ReduceShape& shape,
                                  const Buffers& buffers, const Scratch& scratch,
                                  Chooser& chooser) {
  ReduceParams params;
  ReduceMicroKernels micro_kernels;
  TARN_TRY(prepare_reduce(spec, shape, scratch.bytes(), chooser, &params, &micro_kernels));
  if (buffers.output_count == 0) return {};
  run_reduce(params, micro_kernels, buffers.in(shape.input), buffers.out(shape.output()),
             {shape.output().whole(), {0, shape.reduction_extent}}, scratch.data());
  return {};
}

template <Subset kSubset>
TARN_NOINLINE Status pool_whole(const ReducerSpec& spec, const Window& window, int32_t channels,
                                const Buffers& buffers, const Scratch& scratch, Chooser& chooser) {
  PoolParams params;
  PoolMicroKernels micro_kernels;
  TARN_TRY(kPoolFor<kSubset>.prepare(spec, window, channels, scratch.bytes(), chooser, &params,
                                     &micro_kernels));
  if (buffers.output_count == 0) return {};
  const Extent output = window.output_extent(channels);
  kPoolFor<kSubset>.run(params, micro_kernels, buffers.in(window.input_extent(channels)),
                        buffers.out(output), output.whole(), scratch.data());
  return {};
}

// The subset only chooses the methods, so that those of all the types share one copy of this.
template <Subset kSubset>
TARN_NOINLINE Status pool_on(const Backend& fastest, Pool kind, Type type, const void* input,
                             const Shape& shape, const PoolOptions& options, void* output,
                             size_t output_capacity) {
  Window window;
  ReducerSpec spec{};
  TARN_TRY(place_pool(shape, options, &window));
  TARN_TRY(pool_spec(kind, type, options, &spec));
  const int32_t output_count = window.output_extent(shape[3]).count();
  const Buffers buffers{input, shape.count(), type, output, output_count, type};
  TARN_TRY(buffers.check(output_capacity, options.scratch));

  const Scratch scratch(options.scratch);
  Chooser chooser(options.backend != nullptr ? *options.backend : fastest);
  if constexpr (!pools_directly(kSubset)) {
    if (is_global(window)) {
      return reduce_whole(spec, ReduceShape(shape, kHeightAndWidth), buffers, scratch, chooser);
    }
  }
  return pool_whole<kSubset>(spec, window, shape[3], buffers, scratch, chooser);
}

Status resolve_axes(const Shape& shape, const Axes& axes, int32_t* mask) {
  TARN_TRY(check_shape(shape));
  *mask = axes.mask(shape.rank);
  if (*mask < 0) return {Code::kInvalidArgument, "an axis is out of range for the input's rank"};
  return {};
}

TARN_NOINLINE Status reduce_on(const Backend& fastest, Reduction kind, Type type, const void* input,
                               const Shape& shape, const ReduceOptions& options, void* output,
                               size_t output_capacity) {
  if (kind > Reduction::kAny) return {Code::kInvalidArgument, "the kind of reduction is unknown"};
  int32_t axes = 0;
  TARN_TRY(resolve_axes(shape, options.axes, &axes));
  const ReduceShape merged(shape, axes);
  const Buffers buffers{input, shape.count(), type, output, merged.output().count(), type};
  TARN_TRY(buffers.check(output_capacity, options.scratch));

  const Scratch scratch(options.scratch);
  Chooser chooser(options.backend != nullptr ? *options.backend : fastest);
  const ReducerSpec spec{reducer_of(kind), type, options.input, options.output};
  return reduce_whole(spec, merged, buffers, scratch, chooser);
}

}  // namespace

Status pool_output_shape(const Shape& shape, const PoolOptions& options, Shape* output_shape) {
  if (output_shape == nullptr) return kNullArgument;
  Window window;
  TARN_TRY(place_pool(shape, options, &window));
  *output_shape = {shape[0], window.y.output, window.x.output, shape[3]};
  return {};
}

Status pool(Pool kind, Type type, const void* input, const Shape& shape, const PoolOptions& options,
            void* output, size_t output_capacity) {
  return pool_on<Subset::kPools>(fastest_backend_for<Subset::kPools>(), kind, type, input, shape,
                                 options, output, output_capacity);
}

Status detail::l2_pool(Type type, const void* input, const Shape& shape, const PoolOptions& options,
                       void* output, size_t output_capacity) {
  return pool_on<Subset::kAverageAndMaxPools>(fastest_backend_for<Subset::kL2Pools>(), Pool::kL2,
                                              type, input, shape, options, output, output_capacity);
}

template <class T>
Status detail::average_or_max_pool(Pool kind, const T* input, const Shape& shape,
                                   const PoolOptions& options, T* output, size_t output_capacity) {
  constexpr Type kType = TypeOf<T>::kValue;
  return pool_on<Subset::kAverageAndMaxPools>(
      fastest_backend_for<for_type(Subset::kFloatPools, kType)>(), kind, kType, input, shape,
      options, output, output_capacity);
}

Status reduce_output_shape(const Shape& shape, const ReduceOptions& options, Shape* output_shape) {
  if (output_shape == nullptr) return kNullArgument;
  int32_t axes = 0;
  TARN_TRY(resolve_axes(shape, options.axes, &axes));
  *output_shape = reduced_shape(shape, axes, options.keep_dims);
  return {};
}

Status reduce(Reduction kind, Type type, const void* input, const Shape& shape,
              const ReduceOptions& options, void* output, size_t output_capacity) {
  return reduce_on(fastest_backend_for<Subset::kReducers>(), kind, type, input, shape, options,
                   output, output_capacity);
}

template <class T>
Status detail::mean_or_sum(Reduction kind, const T* input, const Shape& shape,
                           const ReduceOptions& options, T* output, size_t output_capacity) {
  constexpr Type kType = TypeOf<T>::kValue;
  return reduce_on(fastest_backend_for<for_type(Subset::kFloatSums, kType)>(), kind, kType, input,
                   shape, options, output, output_capacity);
}

template <class T>
Status detail::max_or_min(Reduction kind, const T* input, const Shape& shape,
                          const ReduceOptions& options, T* output, size_t output_capacity) {
  constexpr Type kType = TypeOf<T>::kValue;
  return reduce_on(fastest_backend_for<for_type(Subset::kFloatExtremes, kType)>(), kind, kType,
                   input, shape, options, output, output_capacity);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TARN_INSTANTIATE(T)                                                                        \
  template Status detail::average_or_max_pool(Pool, const T*, const Shape&, const PoolOptions&,    \
                                              T*, size_t);                                         \
  template Status detail::mean_or_sum(Reduction, const T*, const Shape&, const ReduceOptions&, T*, \
                                      size_t);                                                     \
  template Status detail::max_or_min(Reduction, const T*, const Shape&, const ReduceOptions&, T*,  \
                                     size_t);
// NOLINTEND(bugprone-macro-parentheses)
TARN_INSTANTIATE(float)
TARN_INSTANTIATE(int8_t)
TARN_INSTANTIATE(uint8_t)
TARN_INSTANTIATE(int16_t)

Status arg_extreme(Extreme kind, Type type, const void* input, const Shape& shape, int32_t axis,
                   Type index_type, void* output, size_t output_capacity, const Backend* backend) {
  TARN_TRY(check_shape(shape));
  SearchParams params;
  const SearchLoop* micro_kernel = nullptr;
  Chooser chooser(backend != nullptr ? *backend : fastest_backend());
  TARN_TRY(place_search(shape, Axes{axis}.mask(shape.rank), &params.input));
  TARN_TRY(prepare_search(kind, type, index_type, chooser, &micro_kernel));
  const Extent extent = params.output();
  const Buffers buffers{input, shape.count(), type, output, extent.count(), index_type};
  TARN_TRY(buffers.check(output_capacity, {}));
  if (extent.count() > 0) {
    run_search(params, *micro_kernel, buffers.in(params.input), buffers.out(extent),
               extent.whole());
  }
  return {};
}

}  // namespace tarn
