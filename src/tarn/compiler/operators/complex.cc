// RFFT2D, COMPLEX_ABS, REAL and IMAG.
#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/layout.h"
#include "tarn/compiler/operators/signal.h"

namespace tarn::ops {

Status fft_2d(Operation& op) {
  const Tensor& input = op.inputs[0];
  Shape lengths;
  TARN_TRY(require_type(op, input, "input", Type::kFloat32));
  TARN_TRY(op.read_shape(op.inputs[1], "FFT's length", &lengths));
  Shape shape = input.shape;
  if (shape.rank < 2 || lengths.rank != 2) {
    return op.fail(Code::kInvalidModel,
                   "it takes an input of rank 2 or more and two lengths, but has % and %", shape,
                   lengths);
  }
  const char* fault = fault_in_fft_length(lengths[1]);
  if (fault == nullptr && lengths[0] != 1) fault = fault_in_fft_length(lengths[0]);
  if (fault != nullptr)
    return op.fail(Code::kUnsupported, "its lengths are %, but %", lengths, fault);
  const int32_t rows = dim_from_end(shape, 1);
  const int32_t columns = dim_from_end(shape, 0);
  shape.dims[shape.rank - 2] = lengths[0];
  shape.dims[shape.rank - 1] = lengths[1] / 2 + 1;
  TARN_TRY(op.require_output_type(Type::kComplex64));
  TARN_TRY(op.set_output_shape(shape));

  const SignalLoops* const micro_kernel =
      op.chooser.choose(&Backend::signal, SignalKind{SignalOp::kRadix4, Lane::kF32});
  if (micro_kernel == nullptr) return kNoMicroKernel;
  op.emit<Fft2dParams>(kFft2dKernel) = {{lengths[1], min(columns, lengths[1])},
                                        {lengths[0], lengths[0]},
                                        count_between(shape, 0, shape.rank - 2),
                                        rows,
                                        columns};
  op.set_micro_kernels(micro_kernel);
  op.set_table_filler(kFft2dTables);
  op.cost_without_tables = kCostOfTwiddle * (lengths[0] + lengths[1]);
  op.chooser.set_method("mixed radix");
  return {};
}

Status complex_part(Operation& op, ComplexPart part) {
  const Tensor& input = op.inputs[0];
  TARN_TRY(require_type(op, input, "input", Type::kComplex64));
  TARN_TRY(op.require_output_type(Type::kFloat32));
  TARN_TRY(op.set_output_shape(input.shape));
  op.emit<ComplexPartParams>(kComplexPartKernel) = {op.extent_of(input.shape), part};
  op.chooser.use_generic_code();
  op.chooser.set_method("elementwise");
  return {};
}

}  // namespace tarn::ops
