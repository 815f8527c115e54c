// reduce_window, max_pool_indices and unpool.
#include "tarn/api/plain_call.h"
#include "tarn/kernels/core/clamp_range.h"
#include "tarn/kernels/pooling/general_pool.h"
#include "tarn/kernels/pooling/pool_indices.h"
#include "tarn/kernels/pooling/pool_method.h"
#include "tarn/kernels/pooling/reduce.h"

namespace tarn {
namespace {

using namespace plain;

template <class MicroKernels>
const void* const* entries_of(const MicroKernels& micro_kernels,
                              const void* (&entries)[kMaxMicroKernels]) {
  memcpy(entries, &micro_kernels, sizeof micro_kernels);
  return entries;
}

Status place_indexed_pool(Type type, const Shape& shape, const PoolOptions& options,
                          Window* window) {
  ReducerSpec unused{};
  TARN_TRY(place_whole_windows(shape, options, window));
  TARN_TRY(check_indexed_window(*window));
  return pool_spec(Pool::kMax, type, options, &unused);
}

}  // namespace

Status reduce_window_output_shape(const Shape& shape, const WindowOptions& options,
                                  Shape* output_shape) {
  if (output_shape == nullptr) return kNullArgument;
  PoolGeometry geometry;
  Shape result;
  TARN_TRY(place_general_pool(shape, options.axes, &geometry, &result));
  *output_shape = result;
  return {};
}

Status reduce_window(Reduction kind, Type type, const void* input, const Shape& shape,
                     const WindowOptions& options, void* output, size_t output_capacity) {
  if (kind > Reduction::kMin) {
    return {Code::kInvalidArgument, "a window takes a mean, a sum, a maximum or a minimum"};
  }
  PoolGeometry geometry;
  Shape output_shape;
  TARN_TRY(place_general_pool(shape, options.axes, &geometry, &output_shape));
  const Buffers buffers{input, shape.count(), type, output, output_shape.count(), type};
  TARN_TRY(buffers.check(output_capacity, options.scratch));

  const Scratch scratch(options.scratch);
  Chooser chooser(or_fastest<Subset::kReducers>(options.backend));
  const ReducerSpec spec{kind == Reduction::kMean ? ReducerKind::kAverage : reducer_of(kind), type,
                         options.input, options.output};
  const void* entries[kMaxMicroKernels];
  if (!kSmallCode && is_ordinary_pool(geometry, spec)) {
    PoolParams params;
    PoolMicroKernels micro_kernels;
    TARN_TRY(prepare_pool(spec, geometry.volume.window, geometry.channels, scratch.bytes(), chooser,
                          &params, &micro_kernels));
    return run_whole(kPoolKernel, &params,
                     buffers.operands(entries_of(micro_kernels, entries), scratch.data()));
  }
  GeneralPoolParams params;
  ReducerMicroKernels micro_kernels;
  TARN_TRY(prepare_general_pool(spec, geometry, scratch.bytes(), chooser, &params, &micro_kernels));
  return run_whole(kGeneralPoolKernel, &params,
                   buffers.operands(entries_of(micro_kernels, entries), scratch.data()));
}

Status max_pool_indices(Type type, const void* input, const Shape& shape,
                        const PoolOptions& options, int32_t* indices, size_t capacity) {
  Window window;
  TARN_TRY(place_indexed_pool(type, shape, options, &window));
  const Buffers buffers{
      input, shape.count(), type, indices, window.output_extent(shape[3]).count(), Type::kInt32};
  TARN_TRY(buffers.check(capacity, options.scratch));

  const Scratch scratch(options.scratch);
  Chooser chooser(options.backend != nullptr ? *options.backend : fastest_backend());
  PoolIndicesParams params;
  const SearchLoop* micro_kernel = nullptr;
  TARN_TRY(prepare_pool_indices(window, shape[3], type, false, scratch.bytes(), chooser, &params,
                                &micro_kernel));
  if (params.scratch_bytes_each() > scratch.bytes()) {
    return {Code::kInvalidArgument,
            "the scratch must hold one window's elements: lend more in the options"};
  }
  const void* const entry = micro_kernel;
  return run_whole(kPoolIndicesKernel, &params, buffers.operands(&entry, scratch.data()));
}

Status unpool(Type type, const void* pooled, const int32_t* indices, const Shape& shape,
              const PoolOptions& options, void* output, size_t output_capacity) {
  Window w;
  TARN_TRY(place_indexed_pool(type, shape, options, &w));
  TARN_TRY(check_quantization(type, options.input));
  const int32_t count = w.output_extent(shape[3]).count();
  const Buffers buffers{pooled, count, type, output, shape.count(), type};
  TARN_TRY(buffers.check(output_capacity, {}));
  TARN_TRY((Buffers{indices, count, Type::kInt32, output, shape.count(), type}.check(
      output_capacity, {})));
  for (int32_t i = 0; i < count; ++i) {
    if (indices[i] < 0 || indices[i] >= w.y.taps * w.x.taps) return kIndexOutsideWindow;
  }
  const auto reversed = [](const Slide& s) {
    return Scatter{s.output, s.input, s.taps, s.stride, s.pad};
  };
  const UnpoolParams params{reversed(w.y), reversed(w.x), w.batches, shape[3],
                            is_quantized(type) ? options.input.zero_point : 0};
  Operands operands = buffers.operands(nullptr, nullptr);
  operands.inputs[1] = View::of(indices, {}, kBytes<int32_t>);
  return run_whole(kUnpoolKernel, &params, operands);
}

}  // namespace tarn
