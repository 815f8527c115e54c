// top_k and reduce_segments.
#include "tarn/api/plain_call.h"
#include "tarn/kernels/core/axis.h"
#include "tarn/kernels/pooling/segments.h"
#include "tarn/kernels/pooling/top_k.h"

namespace tarn {

using namespace plain;

Status top_k(Type type, const void* input, const Shape& shape, int32_t k, int32_t* indices,
             size_t capacity, const Backend* backend) {
  TARN_TRY(check_shape(shape));
  Chooser chooser(or_fastest<Subset::kReducers>(backend));
  TopKParams params;
  const FoldLoops* micro_kernel = nullptr;
  TARN_TRY(prepare_top_k(shape, type, k, chooser, &params, &micro_kernel));
  const Buffers buffers{input, shape.count(), type, indices, params.rows * k, Type::kInt32};
  TARN_TRY(buffers.check(capacity, {}));
  const View in = buffers.in({params.rows, 1, params.length});
  const View out = buffers.out({params.rows, 1, k});
  for (int32_t row = 0; row < params.rows && k != 0; ++row) {
    find_top_k(params, *micro_kernel, in.at(row, 0, 0), out.at(row, 0, 0));
  }
  return {};
}

Status reduce_segments(Reduction kind, Type type, const void* input, const Shape& shape,
                       const int32_t* ids, int32_t segments, void* output, size_t output_capacity,
                       const Backend* backend) {
  TARN_TRY(check_shape(shape));
  if (shape.rank == 0) return {Code::kInvalidArgument, "the input is a scalar, and has no rows"};
  Shape output_shape = shape;
  output_shape.dims[0] = segments;
  TARN_TRY(check_shape(output_shape));
  Chooser chooser(or_fastest<Subset::kReducers>(backend));
  SegmentsParams params{shape[0], segments, stride_of(shape, 0)};
  const FoldLoops* micro_kernel = nullptr;
  TARN_TRY(prepare_segments(kind, type, chooser, &params, &micro_kernel));
  const Buffers buffers{input, shape.count(), type, output, output_shape.count(), type};
  TARN_TRY(buffers.check(output_capacity, {}));
  TARN_TRY((Buffers{ids, shape[0], Type::kInt32, output, output_shape.count(), type}.check(
      output_capacity, {})));
  TARN_TRY(check_segment_ids(params, reinterpret_cast<const uint8_t*>(ids)));
  const void* const entry = micro_kernel;
  Operands operands = buffers.operands(&entry, nullptr);
  operands.inputs[1] = View::of(ids, {}, kBytes<int32_t>);
  return run_whole(kSegmentsKernel, &params, operands);
}

}  // namespace tarn
