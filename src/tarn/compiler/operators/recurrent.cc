#include "tarn/compiler/operators/recurrent.h"

namespace tarn::ops {

Status require_few_enough(Operation& op, int32_t count, const char* what) {
  constexpr int32_t kLimit = 1 << 20;
  if (count >= 1 && count <= kLimit) return {};
  return op.fail(count < 1 ? Code::kInvalidModel : Code::kUnsupported,
                 "it has % %, but may have from 1 to 1,048,576", count, what);
}

Status read_matrix(Operation& op, int32_t index, bool is_first, ProductParams* product,
                   Tensor* weights, float* scale) {
  TARN_TRY(op.read_input(index, weights, true));
  const bool is_float16 = weights->packing == Packing::kFloat16;
  if (!is_float16) op.unpack(weights);
  const bool is_float = product->element == Lane::kF32;
  const bool is_hybrid = is_float && weights->type == Type::kInt8;
  TARN_TRY(require_type_and_shape(op, *weights, "weights",
                                  is_float && !is_hybrid ? Type::kFloat32 : Type::kInt8,
                                  {product->channels, product->depth}));
  const WeightForm form = is_hybrid    ? WeightForm::kInt8
                          : is_float16 ? WeightForm::kFloat16
                                       : WeightForm::kPlain;
  if (!is_first && form != product->form) {
    return op.fail(Code::kUnsupported, "the weights of its gates must all have one type");
  }
  product->form = form;
  if (weights->type == Type::kFloat32) {
    *scale = 1;
    return {};
  }
  const Quantization quantization = weights->quantization();
  *scale = quantization.scale;
  if (weights->scales.size == 1 && quantization.zero_point == 0) return {};
  return op.fail(Code::kUnsupported, "the weights '%' must have one scale, and the zero point 0",
                 weights->name);
}

Status read_state(Operation& op, int32_t index, const char* role, Type type, int64_t count,
                  Tensor* state, Quantization* quantization) {
  TARN_TRY(op.read_input(index, state, true));
  if (!state->is_variable || state->type != type || state->shape.count() != count) {
    return op.fail(Code::kInvalidModel, "the % must be a variable tensor with % values of type %",
                   role, count, type);
  }
  return op.read_quantization(*state, true, quantization);
}

const MatmulLoops* select_product(Operation& op, const ProductParams& product, int32_t rows) {
  MatmulKind kind{product.element,        rows, product.depth, product.channels, /*may_pack=*/false,
                  /*may_fold_bias=*/false};
  kind.int16_outputs = product.widens();
  kind.small_code = op.budget.wants_small_code();
  return op.chooser.choose(&Backend::matmul, kind);
}

const MapLoop* select_rescaling(Operation& op, Lane to) {
  return op.chooser.choose(&Backend::map, MapKind{MapOp::kRequantize, Lane::kI32, to});
}

}  // namespace tarn::ops
