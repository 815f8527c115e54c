#include "tarn/kernels/sequence/lstm.h"

#include "tarn/base/exact_float.h"
#include "tarn/compiler/operators/recurrent.h"
#include "tarn/kernels/convolution/requantization.h"
#include "tarn/kernels/core/clamp_range.h"

namespace tarn::ops {
namespace {

// The operator's inputs in the file. Its gates come as input, forget, cell and output.
enum : int32_t {
  kInputWeights = 1,
  kHiddenWeights = 5,
  kPeepholes = 9,
  kBiases = 12,
  kProjection = 16,
  kHidden = 18,
  kCells = 19,
  kNormalization = 20,
};
constexpr int32_t kStoredGate[kGateCount] = {0, 1, 3, 2};

enum : int32_t { kActivationField, kClipField, kTimeMajorField = 3, kDiagonalField = 5 };

constexpr int32_t kGateBits = 12;  // Of an integer gate's fraction.
constexpr int64_t kLargestInt16Product = 1 << 22;

Status require_plain_cells(Operation& op) {
  constexpr uint8_t kTanh = 4;
  const Vector<int32_t> inputs = op.stored.inputs;
  const auto has_any = [&](int32_t first, int32_t count) {
    bool found = false;
    for (int32_t i = first; i < min(first + count, inputs.size); ++i) found |= inputs[i] >= 0;
    return found;
  };
  const char* feature = nullptr;
  if (!has_any(kInputWeights, 1)) feature = "no input gate";
  if (has_any(kPeepholes, 3)) feature = "peepholes";
  if (has_any(kProjection, 2)) feature = "a projection";
  if (has_any(kNormalization, kGateCount)) feature = "layer normalisation";
  if (op.options.scalar<uint8_t>(kDiagonalField) != 0) feature = "diagonal recurrent weights";
  if (op.options.scalar<uint8_t>(kActivationField) != kTanh)
    feature = "another activation than TANH";
  if (feature == nullptr) return {};
  return op.fail(Code::kUnsupported, "an LSTM with % is not supported", feature);
}

// The whole number nearest to log2(scale).
int32_t nearest_log2(float scale) {
  return (bit_cast<int32_t>(scale) - bit_cast<int32_t>(0.70710678F)) >> 23;
}

class LstmBuilder {
 public:
  explicit LstmBuilder(Operation& op) : op_(op), input_(op.inputs[0]), step_(op) {}

  Status build() {
    TARN_TRY(read_sizes());
    step_.reads(input_);
    Tensor& hidden = op_.inputs[2];
    Tensor& cells = op_.inputs[3];
    const int64_t count = int64_t{p_.batches} * p_.cell.units;
    Quantization of_input;
    Quantization of_hidden;
    Quantization of_cells;
    TARN_TRY(op_.read_quantization(input_, true, &of_input));
    TARN_TRY(read_state(op_, kHidden, "hidden state", input_.type, count, &hidden, &of_hidden));
    TARN_TRY(read_state(op_, kCells, "cell state", is_float() ? Type::kFloat32 : Type::kInt16,
                        count, &cells, &of_cells));
    if (hidden.source.index() == cells.source.index()) {
      return op_.fail(Code::kInvalidModel, "its two states are the same tensor");
    }
    TARN_TRY(read_side(kInputWeights, input_.shape[2], of_input, p_.from_input));
    TARN_TRY(read_side(kHiddenWeights, p_.cell.units, of_hidden, p_.from_hidden));
    TARN_TRY(read_biases());
    TARN_TRY(set_cell_arithmetic(of_hidden, of_cells));
    step_.updates(hidden);
    step_.updates(cells);
    return emit();
  }

 private:
  bool is_float() const { return input_.type == Type::kFloat32; }

  Status read_sizes() {
    const Type type = input_.type;
    if ((!is_float() && type != Type::kInt8 && type != Type::kInt16) || input_.shape.rank != 3) {
      return op_.fail(Code::kUnsupported,
                      "the input must be float32, int8 or int16 with rank 3, not % with shape %",
                      type, input_.shape);
    }
    p_.time_major = op_.options.scalar<uint8_t>(kTimeMajorField) != 0;
    p_.batches = input_.shape[p_.time_major ? 1 : 0];
    p_.steps = input_.shape[p_.time_major ? 0 : 1];
    Tensor& weights = op_.inputs[1];
    TARN_TRY(op_.read_input(kInputWeights, &weights, true));
    p_.cell.units = weights.shape[0];
    TARN_TRY(require_few_enough(op_, input_.shape[2], "input features"));
    return require_few_enough(op_, p_.cell.units, "units");
  }

  Status read_side(int32_t first, int32_t depth, Quantization input, LstmParams::Side& side) {
    ProductParams& product = side.product = {depth, p_.cell.units, lane_of(input_.type),
                                             is_float() ? Lane::kF32 : Lane::kI16};
    const bool is_int16 = input_.type == Type::kInt16;
    if (is_int16 && input.zero_point != 0) {
      return op_.fail(Code::kUnsupported, "int16 input and state must have the zero point 0");
    }
    product.zero_point = static_cast<int8_t>(is_float() ? 0 : input.zero_point);
    Requantization rounding;
    rounding.rounds_once = is_int16;
    for (int32_t gate = 0; gate < kGateCount; ++gate) {
      Tensor& weights = op_.inputs[1] = {};
      float scale = 1;
      TARN_TRY(read_matrix(op_, first + kStoredGate[gate], gate == 0, &product, &weights, &scale));
      step_.reads(weights);
      // TFLM multiplies the two scales as floats.
      const auto both = clamp<float>(Exact(input.scale) * scale, 0x1p-100F, 0x1p100F);
      side.multipliers[gate] =
          is_float() ? Multiplier{bit_cast<int32_t>(scale), 0}
                     : rounding.for_micro_kernels(multiplier_of(both, 1, 1, kGateBits));
    }
    op_.multiply_accumulates += int64_t{p_.batches} * p_.steps * kGateCount * p_.cell.units * depth;
    return {};
  }

  Status read_biases() {
    Type type = is_float() ? Type::kFloat32 : Type::kInt32;
    for (int32_t gate = 0; gate < kGateCount; ++gate) {
      Tensor& bias = op_.inputs[1] = {};
      TARN_TRY(op_.read_input(kBiases + kStoredGate[gate], &bias));
      if (gate == 0 && input_.type == Type::kInt16 && bias.type != type) type = Type::kInt64;
      TARN_TRY(require_type_and_shape(op_, bias, "biases", type, {p_.cell.units}));
      step_.reads(bias);
      p_.bias_bytes = static_cast<int8_t>(size_of(type));
      const int64_t room = INT32_MAX - input_.shape[2] * kLargestInt16Product;
      for (int32_t i = 0; input_.type == Type::kInt16 && !p_.has_wide_sums && i < p_.cell.units;
           ++i) {
        const int64_t value =
            bias.values == nullptr ? INT64_MAX : load_integer(bias.values, i, p_.bias_bytes);
        p_.has_wide_sums = value > room || value < -room;
      }
    }
    return {};
  }

  Status set_cell_arithmetic(Quantization hidden, Quantization cells) {
    CellParams& cell = p_.cell;
    const auto clip = op_.options.scalar<float>(kClipField);
    const bool clips = !is_nan(clip) && clip > 0;
    if (is_float()) {
      cell.clip = clips ? bit_cast<int32_t>(clip) : kInfinityBits;
      return {};
    }
    const int32_t shift = kGateBits + nearest_log2(cells.scale);
    if (shift < -18 || shift > 14 || cells.zero_point != 0) {
      return op_.fail(Code::kUnsupported,
                      "the cell state's scale must be from 2^-30 to 4, and its zero point 0");
    }
    cell.tanh_shift = static_cast<int8_t>(shift);
    cell.clip =
        clips ? static_cast<int32_t>(min<float>(Exact(clip) / cells.scale, INT16_MAX)) : -INT16_MIN;
    cell.to_cell = within_32_bits(multiplier_of(1, 1, cells.scale, -30));
    cell.to_hidden = within_32_bits(multiplier_of(1, 1, hidden.scale, -30));
    cell.zero_point = static_cast<int8_t>(hidden.zero_point);
    return {};
  }

  bool select_functions(LstmMicroKernels& k) const {
    Chooser& chooser = op_.chooser;
    if (is_float()) {
      const auto choose = [&](UnaryOp function) {
        return chooser.choose(&Backend::unary, UnaryKind{function, Lane::kF32, Lane::kF32});
      };
      k.of_floats = {choose(UnaryOp::kLogistic), choose(UnaryOp::kTanh)};
      return k.of_floats.logistic != nullptr && k.of_floats.tanh != nullptr;
    }
    auto& chosen = k.of_integers = {
        chooser.choose(&Backend::signal, SignalKind{SignalOp::kLstmCells, lane_of(input_.type)}),
        nullptr};
    if (input_.type == Type::kInt16) return chosen.cells != nullptr;
    chosen.to_gates = select_rescaling(op_, Lane::kI16);
    return chosen.cells != nullptr && chosen.to_gates != nullptr;
  }

  // Micro-kernels take pixels in pairs, and more than a few pairs save little.
  int32_t steps_that_fit() const {
    constexpr int32_t kMaxStepsAtOnce = 16;
    const int32_t each = 4 * kGateCount * p_.cell.units + 2 * input_.shape[2];
    const int32_t fitting = min(op_.budget.scratch_bytes / 2 / each, kMaxStepsAtOnce) & -2;
    return max(min(fitting, p_.steps), int32_t{1});
  }

  const Kernel* kernel() const {
    const Lane element = lane_of(input_.type);
    if (is_kept<float>(element)) return &kLstmFloatKernel;
    if (is_kept<int8_t>(element)) return &kLstmInt8Kernel;
    return is_kept<int16_t>(element) ? &kLstmInt16Kernel : nullptr;
  }

  Status emit() {
    p_.steps_at_once = static_cast<uint8_t>(steps_that_fit());
    LstmMicroKernels k{select_product(op_, p_.from_input.product, p_.steps_at_once),
                       select_product(op_, p_.from_hidden.product, 1),
                       {}};
    if (k.from_input == nullptr || k.from_hidden == nullptr || !select_functions(k) ||
        kernel() == nullptr) {
      return kNoMicroKernel;
    }
    const Shape shape{input_.shape[0], input_.shape[1], p_.cell.units};
    step_.writes(input_.type, shape);
    step_.emit(*kernel(), p_, lstm_scratch_bytes(p_, k));
    op_.set_micro_kernels(k);
    return step_.finish(p_.from_input.product.form == WeightForm::kPlain
                            ? "weights in place"
                            : "weights unpacked in blocks");
  }

  Operation& op_;
  const Tensor& input_;
  WholeTensorStep step_;
  LstmParams p_;
};

}  // namespace

Status lstm(Operation& op) {
  TARN_TRY(require_plain_cells(op));
  TARN_TRY(op.read_input(0, &op.inputs[0]));
  TARN_TRY(op.read_output());
  TARN_TRY(LstmBuilder(op).build());
  return op.finish_output();
}

}  // namespace tarn::ops
