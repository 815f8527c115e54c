#include "tarn/compiler/operators/weighted_layer.h"

#include "tarn/compiler/operators/sum_bounds.h"
#include "tarn/kernels/convolution/depthwise_3x3.h"
#include "tarn/kernels/core/clamp_range.h"

namespace tarn::ops {

Status WeightedLayer::check_types() {
  const Type type = input_.type;
  const bool known = type == Type::kFloat32 || type == Type::kInt8 || type == Type::kInt16;
  const bool alike = weights_.type == type && (type != Type::kInt16 || rules_.is_product);
  if (!known || (!alike && weights_.type != Type::kInt8)) {
    return op_.fail(Code::kUnsupported,
                    "% input with % weights is not supported: the input must be float32, int8 or "
                    "int16, and the weights int8, or float32 with float32 input",
                    type, weights_.type);
  }
  if ((type == Type::kFloat32 && !kHasFloat) || (type == Type::kInt16 && !kHasInt16))
    return kNoMicroKernel;
  if (is_hybrid() && weights_.data == nullptr) {
    return op_.fail(Code::kUnsupported, "int8 weights for float32 input must be a constant");
  }
  op_.unpack(&input_);
  return op_.require_output_type(type);
}

Status WeightedLayer::check_weights(int32_t rank) const {
  const Shape& shape = weights_.shape;
  if (shape.rank == rank && shape.count() > 0) return {};
  return op_.fail(Code::kInvalidModel, "the weights' shape % must have rank % and not be empty",
                  shape, rank);
}

StoredWeights WeightedLayer::stored_weights() const {
  StoredWeights stored;
  stored.packing = weights_.packing;
  stored.element_bytes = static_cast<int8_t>(size_of(is_hybrid() ? Type::kFloat32 : weights_.type));
  if (needs_staging()) {
    stored.offset = op_.keep_constant(
        weights_.data, stored_bytes(weights_.shape.count(), weights_.type, weights_.packing));
  }
  if (is_hybrid() && weights_.scales.size != 0) {
    stored.scales = op_.keep_constant(weights_.scales.data, weights_.scales.size * kBytes<float>);
  }
  stored.scale_per_channel = weights_.scales.size > 1;
  return stored;
}

void WeightedLayer::set_staging(WeightAxis scaled, int32_t depth, WeightStaging& staging) const {
  staging = {stored_weights(), scaled};
  // Depthwise micro-kernels have a lane for each channel, and the others take four rows at a time.
  staging.weights.choose_block(weights_.shape.count() / depth, depth,
                               scaled == WeightAxis::kChannels ? 16 : 4, op_.budget.scratch_bytes);
}

Status WeightedLayer::read_bias(Requantization& w) const {
  if (bias_ == nullptr) return {};
  const Type type = bias_->type;
  const bool int16 = is_kept<int16_t>(w.element);
  const Type usual = w.element == Lane::kF32 ? Type::kFloat32 : Type::kInt32;
  const bool suits = type == usual || (int16 && (type == Type::kInt64 || type == Type::kInt16));
  if (!suits || bias_->shape.count() != w.channel_count) {
    return op_.fail(Code::kInvalidModel,
                    "the bias is % with shape %, but must be % values of type %", type,
                    bias_->shape, w.channel_count, int16 ? Type::kInt64 : usual);
  }
  if (has_fed_bias()) {
    w.bias = Requantization::kFed;
    // Nothing bounds it, so it must have the type of the widest sums.
    if (!int16 || type == Type::kInt64) return {};
    return op_.fail(Code::kUnsupported, "with int16 input, a bias must be int64 or a constant");
  }
  if (bias_->data == nullptr)
    return op_.fail(Code::kUnsupported, "an integer bias must be a constant");
  w.bias = op_.offset_for_tables(bias_->data);
  if (kHasPacking && bias_->packing == Packing::kFloat16) w.bias_bytes = 2;
  return {};
}

void WeightedLayer::keep_bias(Requantization& w) const {
  if (!op_.is_ahead_of_time() || w.bias < 0 || w.bias_bytes != 0) return;
  w.bias = op_.keep_constant(bias_->data, w.channel_count * w.sum_bytes());
}

// The bias's type decides how TFLM rounds. How wide the sums must be is a separate matter.
void WeightedLayer::choose_int16_sums(int32_t depth, Requantization& w) const {
  constexpr uint8_t kStoredInt32 = 2;  // The format's number for the type.
  constexpr int64_t kLargestProduct = 1 << 22;
  w.rounds_once = bias_ != nullptr
                      ? bias_->type != Type::kInt32
                      : rules_.bias_type_field == kNoField ||
                            op_.options.scalar<uint8_t>(rules_.bias_type_field) != kStoredInt32;
  const int64_t room = INT32_MAX - depth * kLargestProduct;
  w.wide = room < 0 || weights_.type == Type::kInt16 || has_fed_bias();
  if (bias_ == nullptr) return;
  const int32_t bytes = size_of(bias_->type);
  for (int32_t i = 0; i < w.channel_count && !w.wide; ++i) {
    const int64_t bias = load_integer(bias_->data, i, bytes);
    w.wide = bias > room || bias < -room;
  }
  if (bytes != w.sum_bytes()) w.bias_bytes = static_cast<int8_t>(bytes);
}

Status WeightedLayer::check_scales(int32_t channel_axis) const {
  const int32_t count = weights_.scales.size;
  const int32_t channels = weights_.shape[channel_axis];
  if (count != 1 && (count != channels || weights_.quantized_dimension != channel_axis)) {
    return op_.fail(Code::kInvalidModel,
                    "the weights have % scales along axis %, but need 1, or % along axis %", count,
                    weights_.quantized_dimension, channels, channel_axis);
  }
  if (rules_.is_product && count == 1 && input_.type == Type::kInt8) return {};
  for (int32_t i = 0; i < weights_.zero_points.size; ++i) {
    if (weights_.zero_points[i] != 0) {
      return op_.fail(Code::kUnsupported, "% weights must have the zero point 0", weights_.type);
    }
  }
  return {};
}

void WeightedLayer::set_multipliers(Requantization& w) const {
  const Vector<float> scales = weights_.scales;
  int32_t largest = 0;  // Positive floats are in the order of their bits.
  for (int32_t i = 0; i < scales.size; ++i) largest = max(largest, bit_cast<int32_t>(scales[i]));
  float factors[] = {w.input_scale, bit_cast<float>(largest)};
  if (scales.size != 1) {
    w.weight_scales = op_.offset_for_tables(scales.data);
  } else if (rules_.is_product && is_valid_scale(factors[0] * factors[1])) {
    factors[0] *= factors[1];
    factors[1] = 1;
  }
  const Multiplier m = w.for_micro_kernels(multiplier_of(factors[0], factors[1], w.output_scale));
  w.multiplier = m.value;
  w.shift = static_cast<int8_t>(m.shift);
  w.shrinks = m.shift < 0 || m.value == 0;
}

Status WeightedLayer::read_requantization(int32_t channel_axis, int32_t depth, Requantization& w) {
  Activation activation{};
  Quantization input;
  Quantization output;
  if (rules_.activation_field != kNoField)
    TARN_TRY(op_.read_activation(rules_.activation_field, &activation));
  TARN_TRY(op_.read_quantization(input_, true, &input));
  TARN_TRY(op_.read_quantization(op_.output, true, &output));
  op_.multiply_accumulates = int64_t{op_.output.shape.count()} * depth;
  w.element = lane_of(input_.type);
  w.channel_count = weights_.shape[channel_axis];
  w.input_scale = input.scale;
  w.output_scale = output.scale;
  w.input_zero_point = static_cast<int8_t>(input.zero_point);
  w.zero_point = static_cast<int8_t>(output.zero_point);
  w.limits = clamp_range_of(input_.type, output, activation);

  TARN_TRY(read_bias(w));
  if (weights_.type != Type::kFloat32) TARN_TRY(check_scales(channel_axis));
  if (w.element == Lane::kF32) return {};
  if (is_kept<int16_t>(w.element)) {
    if (input.zero_point != 0 || output.zero_point != 0) {
      return op_.fail(Code::kUnsupported, "int16 input and output must have the zero point 0");
    }
    choose_int16_sums(depth, w);
  }
  set_multipliers(w);
  return {};
}

bool WeightedLayer::may_spend_on_packing(const Requantization& w, const MatmulKind& kind) const {
  const MatmulLoops* const k = Chooser(op_.chooser).choose(&Backend::matmul, kind);
  if (k == nullptr || k->pack == nullptr) return true;
  const int64_t panel =
      int64_t{round_up(kind.depth, k->depth_multiple)} * k->panel_row_bytes + k->panel_extra_bytes;
  const int64_t plain =
      weights_.bytes() + (bias_ != nullptr ? bias_->bytes() : 0) + w.table_bytes();
  return op_.may_spend_flash(FlashRequest::Use::kPackedWeights,
                             divide_up(kind.channels, k->panel_channels) * panel - plain,
                             op_.multiply_accumulates / 4);
}

Status WeightedLayer::prepare_matmul(MatmulParams& m, int32_t pixels, int32_t depth,
                                     bool input_is_patches, bool in_place) const {
  const bool constant = in_place && weights_.data != nullptr && !needs_staging() && !has_fed_bias();
  const bool offset = weights_.zero_points.size != 0 && weights_.zero_points[0] != 0;
  MatmulKind kind{m.requantization.element,
                  offset ? 1 : pixels,
                  depth,
                  m.requantization.channel_count,
                  constant && !offset && !m.transposes_weights && op_.budget.pack_weights &&
                      !op_.budget.wants_small_code(),
                  constant,
                  kHasInt16 && weights_.type == Type::kInt16};
  kind.small_code = op_.budget.wants_small_code();
  if (TARN_STREAMING && constant && !op_.budget.keeps_tables) {
    // Precomputing a bias is as much work as one more pixel. A lone pixel does better without.
    const MatmulLoops* const wanted = Chooser(op_.chooser).choose(&Backend::matmul, kind);
    const int32_t weights =
        wanted != nullptr && wanted->fold_bias != nullptr ? depth * kind.channels : 0;
    op_.cost_without_tables = pixels > 1 ? weights : weights / 3;
    kind.may_fold_bias = pixels > 1;
  }
  // With as many groups as outputs, each call has one channel.
  if (!kSmallCode && !rules_.is_product && in_place &&
      kind.channels == input_.shape[3] / weights_.shape[3] && kind.channels > 1) {
    kind.channels = 1;
    kind.may_pack = false;
  }
  int32_t scratch_bytes = op_.budget.scratch_bytes;
  // A tiny layer's patches would outweigh its tensors, and set a small model's arena.
  constexpr int32_t kTinyBytes = 1024;
  const int32_t largest = max(input_.bytes(), op_.output.bytes());
  if (!op_.is_ahead_of_time() && !op_.budget.roomy && op_.budget.is_for_speed &&
      largest <= kTinyBytes && depth * kind.channels <= 2 * kTinyBytes) {
    scratch_bytes = min(scratch_bytes, largest / 2);
  }
  if (op_.is_ahead_of_time() && kind.may_pack) {
    kind.bounded_sums = has_bounded_sums(m.requantization, weights_.data, depth);
    kind.rectifies =
        kind.bounded_sums && is_rectified(m.requantization, op_.graph.ahead_of_time()->constants);
    kind.may_pack = may_spend_on_packing(m.requantization, kind);
    // A compiled program has no records in RAM, and can spare some of that to share each pass over
    // its weights among more pixels.
    if (op_.budget.is_for_speed && !op_.budget.roomy) scratch_bytes *= 3;
  }
  constexpr int64_t kSureToBeSplit = 30'000;
  if (TARN_WORKERS && kind.element != Lane::kF32 && op_.multiply_accumulates >= kSureToBeSplit) {
    scratch_bytes -= scratch_bytes / 8 * (8 - op_.budget.patch_eighths);
  }
  const MatmulLoops* micro_kernel = nullptr;
  TARN_TRY(m.prepare(kind, input_is_patches, scratch_bytes, op_.chooser, &micro_kernel));
  op_.set_micro_kernels(micro_kernel);
  op_.set_table_filler(kMatmulTables, micro_kernel);
  if (m.is_packed() || m.transposes_weights) op_.read_only_for_tables(1);
  if (!m.is_packed() && !m.precomputes_bias) keep_bias(m.requantization);
  return {};
}

bool WeightedLayer::try_winograd(WinogradParams p) const {
  if (!p.is_possible() || weights_.data == nullptr || needs_staging() ||
      weights_.shape[3] != p.input_channels || !op_.budget.is_for_speed ||
      !op_.budget.pack_weights || op_.budget.wants_small_code()) {
    return false;
  }
  const int32_t inputs = p.input_channels;
  const int32_t outputs = p.requantization.channel_count;
  const int32_t pixels = p.window.output_extent(1).count();
  MatmulKind kind{Lane::kI8, pixels, inputs, outputs, false};
  kind.winograd = true;
  const MatmulLoops* const offered = Chooser(op_.chooser).choose(&Backend::matmul, kind);
  if (offered == nullptr || offered->winograd == nullptr) return false;

  // Rough cycles on a Cortex-M4. Those for each channel are the transforms'.
  const int64_t tiles = int64_t{p.window.batches} * divide_up(p.window.y.output, int32_t{2}) *
                        divide_up(p.window.x.output, int32_t{2});
  const int64_t each_tile =
      int64_t{round_up(outputs, Winograd::kPanelChannels)} * (17 * inputs + 150) + 90 * inputs;
  const int64_t plain = int64_t{pixels} * (outputs * (9 * inputs + 20) + 30 * inputs);
  const int64_t saved = plain - round_up<int64_t>(tiles, Winograd::kTiles) * each_tile;
  if (saved < plain / 8 || !op_.may_spend_flash(FlashRequest::Use::kWinograd,
                                                p.weight_bytes() - weights_.bytes(), saved)) {
    return false;
  }
  keep_bias(p.requantization);
  op_.emit<WinogradParams>(kWinogradKernel, input_, weights_) = p;
  op_.set_micro_kernels(op_.chooser.choose(&Backend::matmul, kind));
  op_.set_table_filler(kWinogradTables);
  op_.read_only_for_tables(1);
  op_.chooser.set_method("Winograd's transform");
  return true;
}

// Replaces the kernel, and completes `kind`, if the back end and the layer both suit another.
void WeightedLayer::try_other_kernels(const DepthwiseParams& params, DepthwiseKind& kind) const {
  PlanarDepthwiseParams planar{params};  // A copy, since emitting overwrites the parameters.
  const DepthwiseParams& p = planar.depthwise;
  DepthwiseKind wanted = kind;
  wanted.channels = p.requantization.channel_count;
  wanted.line_length = max(p.window.y.output, p.window.x.output);
  if (suits_3x3_kernel(p)) {
    wanted.stride_of_3x3 = static_cast<uint8_t>(max(p.window.y.stride, p.window.x.stride));
  }
  wanted.in_bands = !op_.budget.is_for_speed;
  const DepthwiseLoop* const offered = Chooser(op_.chooser).choose(&Backend::depthwise, wanted);
  if (offered == nullptr) return;
  if (offered->convolve_3x3 != nullptr && wanted.stride_of_3x3 != 0) {
    op_.emit<DepthwiseParams>(kDepthwise3x3Kernel, input_, weights_) = p;
    op_.chooser.set_method("3x3, by rows");
    kind = wanted;
    return;
  }
  planar.interleaves = offered->interleaves;
  if (offered->convolve_planes != nullptr && planar.prepare(op_.budget.scratch_bytes)) {
    op_.emit<PlanarDepthwiseParams>(kPlanarDepthwiseKernel, input_, weights_) = planar;
    op_.chooser.set_method("by planes");
    kind = wanted;
  }
}

Status WeightedLayer::prepare_depthwise(DepthwiseParams& p) const {
  Requantization& w = p.requantization;
  keep_bias(w);
  DepthwiseKind kind{w.element, p.window.y.taps * p.window.x.taps, p.depth_multiplier};
  op_.chooser.set_method("indirection buffer");
  if (!op_.budget.wants_small_code() && !needs_staging()) try_other_kernels(p, kind);
  const DepthwiseLoop* const micro_kernel = op_.chooser.choose(&Backend::depthwise, kind);
  if (micro_kernel == nullptr) return kNoMicroKernel;
  op_.set_micro_kernels(micro_kernel);
  op_.set_table_filler(kRequantizationTable);
  return {};
}

Status WeightedLayer::finish(const char* method) {
  if (method != nullptr) op_.chooser.set_method(method);
  if (TARN_MESSAGES && needs_staging()) op_.chooser.set_method("weights unpacked in blocks");
  if (has_fed_bias()) op_.set_third_input(*bias_);
  return {};
}

}  // namespace tarn::ops
