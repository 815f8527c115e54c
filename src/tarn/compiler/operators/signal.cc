// The stages of an audio front end.
#include "tarn/compiler/operators/signal.h"

#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/named_options.h"
#include "tarn/compiler/operators/whole_tensor_step.h"
#include "tarn/kernels/signal/fft.h"
#include "tarn/kernels/signal/loudness.h"
#include "tarn/kernels/signal/spectrum.h"

namespace tarn::ops {
namespace {

constexpr Shape kScalar;

Status read_vector(Operation& op, const Tensor& tensor, const char* role, Type type,
                   int32_t* count) {
  *count = tensor.shape.count();
  if (tensor.type == type && tensor.shape.rank == 1 && *count > 0) return {};
  return op.fail(Code::kInvalidModel, "the % must be a vector of %, not % with shape %", role, type,
                 tensor.type, tensor.shape);
}

// For a step that reads all the operator's inputs, and has one output.
template <class Params>
Status emit_stage(Operation& op, const Kernel& kernel, const Params& params, Type type,
                  const Shape& shape) {
  WholeTensorStep step(op);
  for (int32_t i = 0; i < op.input_count; ++i) step.reads(op.inputs[i]);
  step.writes(type, shape);
  step.emit(kernel, params);
  return step.finish("");
}

const Kernel* fft_kernel_for(Type type) {
  if (has_type(Type::kFloat32) && type == Type::kFloat32) return &kFftFloatKernel;
  if (has_type(Type::kInt16) && type == Type::kInt16) return &kFftInt16Kernel;
  return has_type(Type::kInt32) && type == Type::kInt32 ? &kFftInt32Kernel : nullptr;
}

}  // namespace

Status read_rows(Operation& op, const Tensor& tensor, Rows* rows) {
  if (tensor.shape.rank == 0 || tensor.shape.count() == 0) {
    return op.fail(Code::kInvalidModel, "the input's shape % has no row of samples", tensor.shape);
  }
  rows->length = tensor.shape[tensor.shape.rank - 1];
  rows->count = tensor.shape.count() / rows->length;
  return {};
}

Status window(Operation& op) {
  const Tensor& input = op.inputs[0];
  NamedOptions options(op);
  WindowParams p;
  p.shift = options.integer("shift", 0, 31);
  TARN_TRY(options.status());
  TARN_TRY(require_type(op, input, "input", Type::kInt16));
  TARN_TRY(read_vector(op, op.inputs[1], "weights", Type::kInt16, &p.count));
  p.frames = input.shape.count() / p.count;
  if (input.shape.count() % p.count != 0) {
    return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit a window of %",
                   input.shape, p.count);
  }
  return emit_stage(op, kWindowKernel, p, Type::kInt16, input.shape);
}

Status auto_scale(Operation& op) {
  const Tensor& input = op.inputs[0];
  int32_t count = 0;
  TARN_TRY(require_output_count(op, 2));
  TARN_TRY(read_vector(op, input, "input", Type::kInt16, &count));
  WholeTensorStep step(op);
  step.reads(input);
  step.writes(Type::kInt16, input.shape);
  step.writes(Type::kInt32, kScalar);
  step.emit(kAutoScaleKernel, count);
  return step.finish("");
}

Status real_fft(Operation& op, bool inverse) {
  const Tensor& input = op.inputs[0];
  NamedOptions options(op);
  const int32_t length = options.integer("fft_length", 1, INT32_MAX);
  TARN_TRY(options.status());
  if (const char* const fault = fault_in_fft_length(length)) {
    return op.fail(Code::kUnsupported, "its length is %, but %", length, fault);
  }
  if (input.type != Type::kFloat32 && input.type != Type::kInt16 && input.type != Type::kInt32) {
    return op.fail(Code::kUnsupported, "the input must be float32, int16 or int32, not %",
                   input.type);
  }
  Rows rows{};
  TARN_TRY(read_rows(op, input, &rows));
  const FftParams p{length, rows.length, rows.count, lane_of(input.type), inverse};
  if (inverse ? rows.length != p.spectrum_count() : rows.length > length) {
    return op.fail(Code::kInvalidModel, "the input's shape % doesn't suit the length %",
                   input.shape, length);
  }
  const Kernel* const kernel = fft_kernel_for(input.type);
  const SignalLoops* const micro_kernel =
      op.chooser.choose(&Backend::signal, SignalKind{SignalOp::kRadix4, p.element});
  if (kernel == nullptr || micro_kernel == nullptr) return kNoMicroKernel;

  Shape shape = input.shape;
  shape.dims[shape.rank - 1] = p.output_count();
  WholeTensorStep step(op);
  step.reads(input);
  step.writes(input.type, shape);
  step.emit(*kernel, p, p.scratch_bytes(), p.table_bytes());
  op.set_micro_kernels(micro_kernel);
  op.set_table_filler(kFftTables);
  op.cost_without_tables = kCostOfTwiddle * length;
  return step.finish("mixed radix");
}

Status energy(Operation& op) {
  int32_t count = 0;
  TARN_TRY(read_vector(op, op.inputs[0], "input", Type::kInt16, &count));
  // Nothing but the file says how many outputs there are.
  const Shape shape{op.output.shape.count()};
  NamedOptions options(op);
  const int32_t end = options.integer("end_index", 0, min(count / 2, shape[0]));
  const int32_t begin = options.integer("start_index", 0, end);
  TARN_TRY(options.status());
  return emit_stage(op, kEnergyKernel, EnergyParams{shape[0], {begin, end}}, Type::kUint32, shape);
}

Status filter_bank(Operation& op) {
  NamedOptions options(op);
  const int32_t channels = options.integer("num_channels", 1, INT16_MAX);
  TARN_TRY(options.status());
  int32_t energy_count = 0;
  int32_t weight_count = 0;
  TARN_TRY(read_vector(op, op.inputs[0], "input", Type::kUint32, &energy_count));
  TARN_TRY(read_vector(op, op.inputs[1], "weights", Type::kInt16, &weight_count));
  TARN_TRY(require_type_and_shape(op, op.inputs[2], "unweights", Type::kInt16, {weight_count}));
  WholeTensorStep step(op);
  for (int32_t i = 0; i < 3; ++i) step.reads(op.inputs[i]);

  const uint8_t* bands[3] = {};
  for (int32_t i = 0; i < 3; ++i) {
    Tensor& list = op.inputs[3] = {};
    TARN_TRY(op.read_input(3 + i, &list));
    TARN_TRY(
        require_type_and_shape(op, list, "bands' starts and widths", Type::kInt16, {channels + 1}));
    bands[i] = list.data;
    if (bands[i] == nullptr) {
      return op.fail(Code::kUnsupported, "the bands' starts and widths must be constants");
    }
    step.reads(list);
  }
  const FilterBankArrays bank{channels, nullptr, nullptr, bands[0], bands[1], bands[2]};
  if (!bank.stays_within(energy_count, weight_count)) {
    return op.fail(Code::kInvalidModel, "a band reaches past the % inputs or the % weights",
                   energy_count, weight_count);
  }
  const Shape shape{channels};
  step.writes(Type::kUint64, shape);
  step.emit(kFilterBankKernel, channels);
  return step.finish("");
}

Status square_root(Operation& op) {
  int32_t count = 0;
  TARN_TRY(read_vector(op, op.inputs[0], "input", Type::kUint64, &count));
  TARN_TRY(require_type_and_shape(op, op.inputs[1], "scale bits", Type::kInt32, kScalar));
  return emit_stage(op, kSquareRootKernel, count, Type::kUint32, op.inputs[0].shape);
}

Status subtract_noise(Operation& op) {
  const Tensor& input = op.inputs[0];
  NoiseParams p;
  TARN_TRY(require_output_count(op, 2));
  TARN_TRY(read_vector(op, input, "input", Type::kUint32, &p.count));
  NamedOptions options(op);
  const auto weight = [&](const char* name) -> uint32_t {
    return options.integer(name, 0, INT32_MAX);
  };
  options.integer("num_channels", p.count, p.count);
  p.signal_weights[0] = weight("smoothing");
  p.signal_weights[1] = weight("alternate_smoothing");
  p.estimate_weights[0] = weight("one_minus_smoothing");
  p.estimate_weights[1] = weight("alternate_one_minus_smoothing");
  p.least_share = weight("min_signal_remaining");
  p.estimate_bits = static_cast<uint8_t>(options.integer("smoothing_bits", 0, 31));
  p.weight_bits = static_cast<uint8_t>(options.integer("spectral_subtraction_bits", 0, 63));
  p.clamps = options.flag("clamping");
  TARN_TRY(options.status());
  WholeTensorStep step(op);
  step.reads(input);
  TARN_TRY(step.keeps(Type::kUint32, input.shape));
  step.writes(Type::kUint32, input.shape);
  step.writes(Type::kUint32, input.shape);
  step.emit(kNoiseKernel, p);
  return step.finish("");
}

Status pcan(Operation& op) {
  const Tensor& input = op.inputs[0];
  NamedOptions options(op);
  PcanParams p;
  p.shift = options.integer("snr_shift", 0, 63);
  TARN_TRY(options.status());
  int32_t gain_count = 0;
  TARN_TRY(read_vector(op, input, "input", Type::kUint32, &p.count));
  TARN_TRY(require_type_and_shape(op, op.inputs[1], "noise estimates", Type::kUint32, input.shape));
  TARN_TRY(read_vector(op, op.inputs[2], "gains", Type::kInt16, &gain_count));
  if (gain_count < kPcanGainCount) {
    return op.fail(Code::kInvalidModel, "it has % gains, but needs %", gain_count, kPcanGainCount);
  }
  return emit_stage(op, kPcanKernel, p, Type::kUint32, input.shape);
}

Status logarithm(Operation& op) {
  NamedOptions options(op);
  LogarithmParams p;
  p.input_shift = options.integer("input_correction_bits", 0, 31);
  p.scale = options.integer("output_scale", 0, INT32_MAX);
  TARN_TRY(options.status());
  TARN_TRY(read_vector(op, op.inputs[0], "input", Type::kUint32, &p.count));
  return emit_stage(op, kLogarithmKernel, p, Type::kInt16, op.inputs[0].shape);
}

}  // namespace tarn::ops
