#include "tarn/kernels/sequence/product.h"

#include "tarn/kernels/movement/constants.h"

namespace tarn {
namespace {

constexpr int32_t kStagedRows = 4;  // What micro-kernels take at a time.

int32_t patch_bytes_for(const ProductParams& p, const MatmulLoops& k) {
  if (k.patch == p.element && k.depth_multiple == 1) return 0;
  return ((p.depth + k.depth_multiple - 1) & -k.depth_multiple) * size_of(k.patch);
}

int64_t spare_bytes_for(const ProductParams& p, int32_t rows) {
  if (p.form != WeightForm::kPlain) return kStagedRows * kBytes<float> * p.depth;
  return p.widens() ? int64_t{rows} * p.channels * kBytes<int32_t> : 0;
}

}  // namespace

Product::Product(const ProductParams& params, bool wide, const MatmulLoops& micro_kernel,
                 const MapLoop* rescale, int32_t most_rows, ScratchArrays& scratch)
    : params_(params),
      micro_kernel_(micro_kernel),
      rescale_(rescale),
      patch_bytes_(patch_bytes_for(params, micro_kernel)),
      patches_(scratch.take(int64_t{most_rows} * patch_bytes_)),
      spare_(scratch.take(spare_bytes_for(params, most_rows))) {
  const bool is_float = params.element == Lane::kF32;
  const int32_t highest = params.output == Lane::kI8 ? INT8_MAX : INT16_MAX;
  job_.depth = params.depth;
  job_.channel_count = params.channels;
  job_.weight_step = is_float ? kBytes<float> * params.depth : params.depth;
  job_.skip = 0;
  job_.raw_sums = is_float;
  job_.channels = {nullptr,
                   reinterpret_cast<const uint8_t*>(&multiplier_),
                   &shift_,
                   false,
                   false,
                   wide,
                   params.element == Lane::kI16,
                   params.zero_point,
                   0,
                   {-highest - 1, highest}};
  if (patches_ != nullptr && (params.depth & (micro_kernel.depth_multiple - 1)) != 0) {
    // The padding is real zeros, and im2col leaves it alone.
    memset(patches_, micro_kernel.patch == Lane::kI8 ? params.zero_point : 0,
           static_cast<size_t>(most_rows) * patch_bytes_);
  }
}

void Product::set_inputs(const uint8_t* inputs, int32_t rows, int32_t stride) {
  job_.pixels = rows;
  job_.patches = inputs;
  job_.patch_step = stride;
  if (patch_bytes_ == 0) return;
  const MatmulLoops& k = micro_kernel_;
  (k.pack_patches != nullptr ? k.pack_patches : k.gather)(
      {inputs, patches_, 1, rows, params_.depth, 0, stride, 0, patch_bytes_}, params_.zero_point);
  job_.patches = patches_;
  job_.patch_step = patch_bytes_;
}

void Product::multiply_staged(const Weights& weights) {
  const Range channels{0, params_.channels};
  Matmul part = job_;
  part.weights = spare_;
  for (int32_t first = 0; first < channels.end; first += kStagedRows) {
    part.channel_count = channels.piece(first, kStagedRows).size();
    const Range range{first * part.depth, (first + part.channel_count) * part.depth};
    if (kHasPacking && params_.form == WeightForm::kFloat16) {
      unpack_float16(weights.data, range, spare_);
    } else {
      const auto scale = bit_cast<float>(weights.multiplier.value);
      auto* const floats = reinterpret_cast<float*>(spare_);
      for (int32_t i = 0; i < range.size(); ++i) {
        floats[i] = static_cast<float>(load<int8_t>(weights.data, range.begin + i)) * scale;
      }
    }
    part.out = job_.out + 4 * first;
    part.channels = job_.channels.from(first);
    micro_kernel_.multiply(part);
  }
}

void Product::multiply_and_rescale(Multiplier multiplier) {
  Matmul raw = job_;
  raw.raw_sums = true;
  raw.out = spare_;
  raw.out_step = kBytes<int32_t> * raw.channel_count;
  micro_kernel_.multiply(raw);
  MapParams params;
  params.multiplier = multiplier;
  params.limits = raw.channels.limits;
  rescale_->map(
      {spare_, job_.out, 1, raw.pixels, raw.channel_count, 0, raw.out_step, 0, job_.out_step},
      params);
}

void Product::multiply(const Weights& weights, uint8_t* out, int32_t out_stride) {
  job_.weights = weights.data;
  job_.channels.bias = weights.bias;
  job_.out = out;
  job_.out_step = out_stride;
  if (kHasFloat && params_.form != WeightForm::kPlain) return multiply_staged(weights);
  multiplier_ = weights.multiplier.value;
  shift_ = static_cast<int8_t>(weights.multiplier.shift);
  job_.channels.shrinks = shift_ < 0 || multiplier_ == 0;
  if (!params_.widens()) return micro_kernel_.multiply(job_);
  const bool is_direct = job_.channels.shrinks && micro_kernel_.multiply_to_int16 != nullptr;
  is_direct ? micro_kernel_.multiply_to_int16(job_) : multiply_and_rescale(weights.multiplier);
}

}  // namespace tarn
