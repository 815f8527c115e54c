// power and sign.
#include "tarn/api/plain_call.h"
#include "tarn/backends/operator_backend.h"
#include "tarn/kernels/core/clamp_range.h"

namespace tarn {

using namespace plain;

namespace {

// On a device, it links only the operator's own micro-kernels.
template <Builtin kOperator>
const Backend& or_fastest_for(const Backend* backend) {
#if TARN_WITH_HIGHWAY
  return backend != nullptr ? *backend : fastest_backend();
#else
  return backend != nullptr ? *backend : operator_backend::kFor<for_operator(kOperator, false)>;
#endif
}

// All the elements as one pixel.
class Elements {
 public:
  Elements(const float* input, size_t count, float* output, const Backend& backend)
      : block_{reinterpret_cast<const uint8_t*>(input),
               reinterpret_cast<uint8_t*>(output),
               1,
               1,
               static_cast<int32_t>(min<size_t>(count, kMaxBytes)),
               0,
               0,
               0,
               0},
        chooser_(backend) {}

  Status check() const {
    const int32_t count = block_.lanes;
    return Buffers{block_.in, count, Type::kFloat32, block_.out, count, Type::kFloat32}.check(count,
                                                                                              {});
  }

  Status apply(UnaryOp op) {
    const UnaryLoops* const loops =
        chooser_.choose(&Backend::unary, UnaryKind{op, Lane::kF32, Lane::kF32});
    if (loops == nullptr) return kNoMicroKernel;
    MapParams params;
    params.limits = clamp_range_of(Type::kFloat32);
    if (block_.lanes != 0) loops->map(block_, params);
    return {};
  }

  // Writes `first op second` to the output, which `first` may be.
  Status combine(BinaryOp op, const float* first, const float* second, bool second_is_scalar) {
    const BinaryLoop* const loop = chooser_.choose(&Backend::binary, BinaryKind{op, Lane::kF32});
    if (loop == nullptr) return kNoMicroKernel;
    Binary pair{block_, reinterpret_cast<const uint8_t*>(second), 0, 0, second_is_scalar};
    pair.in = reinterpret_cast<const uint8_t*>(first);
    BinaryParams params;
    params.limits = clamp_range_of(Type::kFloat32);
    if (block_.lanes != 0) loop->combine(pair, params);
    return {};
  }

 private:
  Block block_;
  Chooser chooser_;
};

}  // namespace

Status power(const float* input, size_t count, float exponent, float* output,
             const Backend* backend) {
  Elements elements(input, count, output, or_fastest_for<Builtin::kPow>(backend));
  TARN_TRY(elements.check());
  // The same short cuts as POW takes for a constant exponent.
  if (exponent == 0.5F) return elements.apply(UnaryOp::kSqrt);
  if (exponent != 2 && exponent != 3)
    return elements.combine(BinaryOp::kPower, input, &exponent, true);
  TARN_TRY(elements.combine(BinaryOp::kMultiply, input, input, false));
  return exponent == 2 ? Status{} : elements.combine(BinaryOp::kMultiply, output, input, false);
}

Status sign(const float* input, size_t count, float* output, const Backend* backend) {
  Elements elements(input, count, output, or_fastest_for<Builtin::kSign>(backend));
  TARN_TRY(elements.check());
  return elements.apply(UnaryOp::kSign);
}

}  // namespace tarn
