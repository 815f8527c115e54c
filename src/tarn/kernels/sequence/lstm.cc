#include "tarn/kernels/sequence/lstm.h"

namespace tarn {
namespace {

// The layer's scratch.
struct Workspace {
  Workspace(const LstmParams& p, const LstmMicroKernels& k, ScratchArrays& scratch)
      : element(p.from_input.product.element),
        row_bytes(p.cell.units * (element == Lane::kF32 ? 4 : 2)),
        from_input(p.from_input.product, p.has_wide_sums, *k.from_input, rescaling(k),
                   p.steps_at_once, scratch),
        from_hidden(p.from_hidden.product, element == Lane::kI16 && p.cell.units > kMaxInt16Depth,
                    *k.from_hidden, rescaling(k), 1, scratch),
        input_gates(scratch.take(int64_t{row_bytes} * kGateCount * p.steps_at_once)),
        hidden_gates(scratch.take(int64_t{row_bytes} * kGateCount)),
        biases(scratch.take(element == Lane::kI16 ? int64_t{8} * kGateCount * p.cell.units : 0)) {}

  const MapLoop* rescaling(const LstmMicroKernels& k) const {
    return element == Lane::kI8 ? k.of_integers.to_gates : nullptr;
  }

  Lane element;
  int32_t row_bytes;  // Of one gate.
  Product from_input;
  Product from_hidden;
  uint8_t* input_gates;  // [step][gate][unit]
  uint8_t* hidden_gates;
  uint8_t* biases;  // In the sums' type.
};

void apply(const UnaryLoops& function, const float* in, float* out, int32_t count) {
  static constexpr MapParams kNoParams;
  function.map({reinterpret_cast<const uint8_t*>(in), reinterpret_cast<uint8_t*>(out), 1, 1, count,
                0, 0, 0, 0},
               kNoParams);
}

// What SignalOp::kLstmCells does for integers.
void update_float_cells(const CellParams& params, const LstmMicroKernels& k,
                        const float* from_input, float* gates, float* cells, float* hidden) {
  const int32_t units = params.units;
  const auto clip = bit_cast<float>(params.clip);
  const auto gate = [=](Gate which) { return gates + which * units; };
  for (int32_t i = 0; i < kGateCount * units; ++i) gates[i] += from_input[i];
  apply(*k.of_floats.logistic, gates, gates, kCellGate * units);
  apply(*k.of_floats.tanh, gate(kCellGate), gate(kCellGate), units);
  for (int32_t i = 0; i < units; ++i) {
    const float cell = gate(kForgetGate)[i] * cells[i] + gate(kInputGate)[i] * gate(kCellGate)[i];
    cells[i] = clamp(cell, -clip, clip);
  }
  apply(*k.of_floats.tanh, cells, hidden, units);
  for (int32_t i = 0; i < units; ++i) hidden[i] *= gate(kOutputGate)[i];
}

template <class T>
class Layer {
 public:
  Layer(const LstmParams& params, const WholeTensors& tensors)
      : p_(params),
        tensors_(tensors),
        micro_kernels_(tensors.operands.all_micro_kernels<LstmMicroKernels>()),
        scratch_(tensors.scratch()),
        w_(params, micro_kernels_, scratch_) {
    for (int32_t gate = 0; gate < kGateCount; ++gate) biases_[gate] = bias_for_sums(gate);
  }

  void run(int32_t batch) {
    const int32_t input_bytes = p_.from_input.product.depth * kBytes<T>;
    const int32_t output_bytes = p_.cell.units * kBytes<T>;
    const int32_t first_row = p_.time_major ? batch : batch * p_.steps;
    const int32_t rows_per_step = p_.time_major ? p_.batches : 1;
    uint8_t* const hidden = tensors_.input(kLstmHidden) + batch * output_bytes;
    uint8_t* const cells = tensors_.input(kLstmCells) + batch * w_.row_bytes;
    for (Range steps; steps.end < p_.steps;) {
      steps = Range{0, p_.steps}.piece(steps.end, p_.steps_at_once);
      int32_t row = first_row + steps.begin * rows_per_step;
      w_.from_input.set_inputs(tensors_.input(kLstmSequence) + row * input_bytes, steps.size(),
                               rows_per_step * input_bytes);
      multiply(w_.from_input, p_.from_input, kLstmInputWeights, w_.input_gates);
      for (int32_t i = 0; i < steps.size(); ++i, row += rows_per_step) {
        w_.from_hidden.set_inputs(hidden, 1, output_bytes);
        multiply(w_.from_hidden, p_.from_hidden, kLstmHiddenWeights, w_.hidden_gates);
        update(w_.input_gates + i * kGateCount * w_.row_bytes, cells, hidden);
        memcpy(tensors_.output() + row * output_bytes, hidden, output_bytes);
      }
    }
  }

 private:
  const uint8_t* bias_for_sums(int32_t gate) const {
    const uint8_t* const stored = tensors_.input(kLstmBiases + gate);
    if (!kSame<T, int16_t>) return stored;
    uint8_t* const converted = w_.biases + 8 * gate * p_.cell.units;
    for (int32_t unit = 0; unit < p_.cell.units; ++unit) {
      const int64_t bias = load_integer(stored, unit, p_.bias_bytes);
      p_.has_wide_sums ? store(converted, unit, bias)
                       : store(converted, unit, static_cast<int32_t>(bias));
    }
    return converted;
  }

  void multiply(Product& product, const LstmParams::Side& side, LstmInput first, uint8_t* gates) {
    for (int32_t gate = 0; gate < kGateCount; ++gate) {
      product.multiply(
          {tensors_.input(first + gate), first == kLstmInputWeights ? biases_[gate] : nullptr,
           side.multipliers[gate]},
          gates + gate * w_.row_bytes, kGateCount * w_.row_bytes);
    }
  }

  void update(uint8_t* input_gates, uint8_t* cells, uint8_t* hidden) const {
    const auto numbers = [](uint8_t* bytes) {
      return reinterpret_cast<Select<kIsFloat<T>, float, int16_t>*>(bytes);
    };
    if constexpr (kIsFloat<T>) {
      update_float_cells(p_.cell, micro_kernels_, numbers(input_gates), numbers(w_.hidden_gates),
                         numbers(cells), numbers(hidden));
    } else {
      micro_kernels_.of_integers.cells->update(
          {p_.cell, numbers(input_gates), numbers(w_.hidden_gates), numbers(cells), hidden});
    }
  }

  const LstmParams& p_;
  const WholeTensors& tensors_;
  LstmMicroKernels micro_kernels_;
  ScratchArrays scratch_;
  Workspace w_;
  const uint8_t* biases_[kGateCount];
};

template <class T>
void run(const LstmParams& params, const WholeTensors& tensors) {
  Layer<T> layer(params, tensors);
  for (int32_t batch = 0; batch < params.batches; ++batch) layer.run(batch);
}

}  // namespace

int64_t lstm_scratch_bytes(const LstmParams& params, const LstmMicroKernels& micro_kernels) {
  ScratchArrays counter;
  const Workspace workspace(params, micro_kernels, counter);
  return counter.bytes();
}

constexpr Kernel kLstmFloatKernel = whole_tensor_kernel<LstmParams, run<float>>();
constexpr Kernel kLstmInt8Kernel = whole_tensor_kernel<LstmParams, run<int8_t>>();
constexpr Kernel kLstmInt16Kernel = whole_tensor_kernel<LstmParams, run<int16_t>>();

}  // namespace tarn
