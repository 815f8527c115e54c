// What the functions that need no model have in common: their arguments' checks, and their scratch.
#pragma once

#include "tarn/backends/subsets.h"
#include "tarn/kernels/core/kernel.h"

// The scratch that a call takes from the stack when it is given none.
#ifndef TARN_STACK_SCRATCH_BYTES
#define TARN_STACK_SCRATCH_BYTES (sizeof(void*) > 4 ? 32768 : 256)
#endif

namespace tarn::plain {

inline constexpr Status kNullArgument{Code::kInvalidArgument, "a pointer argument is null"};

template <Subset kSubset>
const Backend& or_fastest(const Backend* backend) {
  return backend != nullptr ? *backend : fastest_backend_for<kSubset>();
}

inline Status check_shape(const Shape& shape) {
  if (shape.count() >= 0) return {};
  return {Code::kInvalidArgument,
          "the shape has a rank above 8 or a negative dimension, or is too large"};
}

// One call's buffers.
struct Buffers {
  const void* input;
  int32_t input_count;
  Type input_type;
  void* output;
  int32_t output_count;
  Type output_type;

  Status check(size_t output_capacity, Memory scratch) const {
    const int64_t in_bytes = int64_t{input_count} * size_of(input_type);
    const int64_t out_bytes = int64_t{output_count} * size_of(output_type);
    if (in_bytes > kMaxBytes || out_bytes > kMaxBytes) {
      return {Code::kInvalidArgument, "a tensor is too large: the limit is 1 GiB"};
    }
    if ((input == nullptr && in_bytes > 0) || (output == nullptr && out_bytes > 0) ||
        (scratch.data == nullptr && scratch.bytes > 0)) {
      return kNullArgument;
    }
    if (output_capacity < static_cast<size_t>(output_count)) {
      return {Code::kInvalidArgument, "the output has room for fewer elements than the result has"};
    }
    const auto in_size = static_cast<size_t>(in_bytes);
    const auto out_size = static_cast<size_t>(out_bytes);
    if (overlap(input, in_size, output, out_size) ||
        overlap(input, in_size, scratch.data, scratch.bytes) ||
        overlap(output, out_size, scratch.data, scratch.bytes)) {
      return {Code::kInvalidArgument, "the input, the output and the scratch must not overlap"};
    }
    return {};
  }

  // For run_whole.
  Operands operands(const void* const* micro_kernels, uint8_t* scratch) const {
    Operands result;
    result.inputs[0] = in({});
    result.output = out({});
    result.micro_kernels = micro_kernels;
    result.scratch = scratch;
    return result;
  }

  View in(const Extent& extent) const {
    return View::of(input, extent.whole(), size_of(input_type));
  }
  View out(const Extent& extent) const {
    return View::of(output, extent.whole(), size_of(output_type));
  }
};

// The caller's scratch if it is the larger, and otherwise one on the stack.
class Scratch {
 public:
  explicit Scratch(Memory offered) {
    if (offered.bytes <= sizeof own_ + kAlignment) return;
    data_ = align_up(offered.data, kAlignment);
    bytes_ = static_cast<int32_t>(min<size_t>(offered.bytes - kAlignment, kMaxUseful));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  uint8_t* data() const { return data_; }
  int32_t bytes() const { return bytes_; }

 private:
  static constexpr int32_t kAlignment = sizeof(void*) > 4 ? 64 : 8;
  static constexpr size_t kMaxUseful = 1 << 17;

  alignas(kAlignment) uint8_t own_[TARN_STACK_SCRATCH_BYTES];
  uint8_t* data_ = own_;
  int32_t bytes_ = sizeof own_;
};

// Runs a kernel over its whole output. Only the inputs' addresses and element sizes need be set.
inline Status run_whole(const Kernel& kernel, const void* params, Operands operands) {
  const Layout layout = kernel.layout(params);
  const auto place = [](View& view, const Extent& extent) {
    view = View::of(view.data, extent.whole(), view.element_bytes);
  };
  for (int32_t i = 0; i < layout.input_count; ++i) place(operands.inputs[i], layout.inputs[i]);
  place(operands.output, layout.output);
  return layout.output.count() == 0 ? Status{} : kernel.run(params, operands, layout.whole());
}

}  // namespace tarn::plain
