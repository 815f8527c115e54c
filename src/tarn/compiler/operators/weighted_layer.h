// What the operators with weights have in common: their types, bias and scales, and how their
// weights reach the micro-kernels.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/kernels/convolution/matmul.h"
#include "tarn/kernels/convolution/planar_depthwise.h"
#include "tarn/kernels/convolution/stored_weights.h"
#include "tarn/kernels/convolution/winograd.h"

namespace tarn::ops {

class WeightedLayer {
 public:
  static constexpr int32_t kNoField = -1;

  // Where the operators differ.
  struct Rules {
    int8_t activation_field;
    // The option that says whether int16 without a bias rounds as 32-bit sums do.
    int8_t bias_type_field;
    // A matrix product's weights may be any tensor, with a zero point or of int16. TFLM multiplies
    // its two scales as floats, and a convolution's as doubles.
    bool is_product;
  };

  // The weights are the operator's second input. Its bias, if it has one, is at `bias_index`.
  WeightedLayer(Operation& op, Tensor& input, int32_t bias_index, Rules rules)
      : op_(op),
        input_(input),
        weights_(op.inputs[1]),
        bias_(bias_index < op.input_count ? &op.inputs[bias_index] : nullptr),
        rules_(rules) {}

  // Also unpacks an input that is a packed constant.
  Status check_types();
  Status check_weights(int32_t rank) const;

  // Whether the weights are float16 or int4, or are integers in a float layer.
  bool needs_staging() const {
    return (kHasPacking && weights_.packing != Packing::kNone) || is_hybrid();
  }
  // With no block chosen.
  StoredWeights stored_weights() const;

  // Emits `kernel`, or `staged` if the weights need that. Output channels lie along `scaled`, and
  // each has `depth` weights.
  template <class Params>
  Params& emit(const Kernel& kernel, const Kernel& staged, WeightAxis scaled, int32_t depth) {
    if (!needs_staging()) return op_.emit<Params>(kernel, input_, weights_);
    auto& p = op_.emit<WithStaging<Params>>(staged, input_, weights_);
    set_staging(scaled, depth, p.staging);
    return p.params;
  }

  // The output must have its shape. Each of its elements sums at most `depth` products.
  Status read_requantization(int32_t channel_axis, int32_t depth, Requantization& w);

  // `in_place` says that the micro-kernels read one matrix of weights, where it lies.
  Status prepare_matmul(MatmulParams& m, int32_t pixels, int32_t depth, bool input_is_patches,
                        bool in_place) const;
  Status prepare_depthwise(DepthwiseParams& p) const;
  // Ahead of time. Emits that kernel, if it suits the layer and the host grants it the flash.
  bool try_winograd(WinogradParams p) const;

  // For a bias that the micro-kernel reads where it lies, and not from a table.
  void keep_bias(Requantization& w) const;

  // Completes the emitted step, once its micro-kernel is selected.
  Status finish(const char* method = nullptr);

 private:
  bool is_hybrid() const {
    return kHasFloat && input_.type == Type::kFloat32 && weights_.type == Type::kInt8;
  }
  bool has_fed_bias() const { return kHasFedBiases && bias_ != nullptr && bias_->data == nullptr; }

  void set_staging(WeightAxis scaled, int32_t depth, WeightStaging& staging) const;
  Status read_bias(Requantization& w) const;
  void choose_int16_sums(int32_t depth, Requantization& w) const;
  void try_other_kernels(const DepthwiseParams& p, DepthwiseKind& kind) const;
  bool may_spend_on_packing(const Requantization& w, const MatmulKind& kind) const;
  Status check_scales(int32_t channel_axis) const;
  void set_multipliers(Requantization& w) const;

  Operation& op_;
  Tensor& input_;
  const Tensor& weights_;
  const Tensor* bias_;
  Rules rules_;
};

}  // namespace tarn::ops
