#include "tarn/kernels/sequence/product.h"

#include "tarn/kernels/movement/constants.h"

namespace tarn {
namespace {

constexpr int32_t kStagedRows = 4;  // What micro-kernels take at a time.

int32_t patch_bytes_for(const ProductParams& p, const MatmulLoops& k) {
  if (k.patch == p.element && k.depth_multiple == 1) return 0;
  return ((p.depth + k.depth_multiple - 1) & -k.depth_multiple) * size_of(k.patch);
}

}  // namespace

Product::Product(const ProductParams& params, const MatmulLoops& micro_kernel, int32_t most_rows,
                 ScratchArrays& scratch)
    : params_(params),
      micro_kernel_(micro_kernel),
      patch_bytes_(patch_bytes_for(params, micro_kernel)),
      patches_(scratch.take(int64_t{most_rows} * patch_bytes_)),
      staged_(scratch.take(params.form == WeightForm::kPlain ? 0 : kStagedRows * 4 * params.depth)),
      job_{} {
  job_.depth = params.depth;
  job_.channel_count = params.channels;
  job_.weight_step = params.element == Lane::kF32 ? 4 * params.depth : params.depth;
  job_.raw_sums = params.element != Lane::kI16;
  job_.channels.multipliers = reinterpret_cast<const uint8_t*>(&multiplier_);
  job_.channels.shifts = &shift_;
  job_.channels.wide = params.wide;
  job_.channels.rounds_once = !job_.raw_sums;
  job_.channels.input_zero_point = params.zero_point;
  job_.channels.limits = {INT16_MIN, INT16_MAX};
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
  micro_kernel_.gather({inputs, patches_, 1, rows, params_.depth, 0, stride, 0, patch_bytes_},
                       params_.zero_point);
  job_.patches = patches_;
  job_.patch_step = patch_bytes_;
}

void Product::multiply_staged(const Weights& weights) {
  const Range channels{0, params_.channels};
  Matmul part = job_;
  part.weights = staged_;
  for (int32_t first = 0; first < channels.end; first += kStagedRows) {
    part.channel_count = channels.piece(first, kStagedRows).size();
    const Range range{first * part.depth, (first + part.channel_count) * part.depth};
    if (kHasPacking && params_.form == WeightForm::kFloat16) {
      unpack_float16(weights.data, range, staged_);
    } else {
      const auto scale = bit_cast<float>(weights.multiplier.value);
      auto* const floats = reinterpret_cast<float*>(staged_);
      for (int32_t i = 0; i < range.size(); ++i) {
        floats[i] = static_cast<float>(load<int8_t>(weights.data, range.begin + i)) * scale;
      }
    }
    part.out = job_.out + 4 * first;
    part.channels = job_.channels.from(first);
    micro_kernel_.multiply(part);
  }
}

void Product::multiply(const Weights& weights, uint8_t* out, int32_t out_stride) {
  job_.weights = weights.data;
  job_.channels.bias = weights.bias;
  job_.out = out;
  job_.out_step = out_stride;
  if (kHasFloat && params_.form != WeightForm::kPlain) return multiply_staged(weights);
  if (!job_.raw_sums) {
    multiplier_ = weights.multiplier.value;
    shift_ = static_cast<int8_t>(weights.multiplier.shift);
    job_.channels.shrinks = shift_ < 0 || multiplier_ == 0;
  }
  micro_kernel_.multiply(job_);
}

}  // namespace tarn
