// UNIDIRECTIONAL_SEQUENCE_LSTM and SVDF, and the checks that they share.
#pragma once

#include "tarn/compiler/operators/checks.h"
#include "tarn/compiler/operators/whole_tensor_step.h"
#include "tarn/kernels/sequence/product.h"

namespace tarn::ops {

Status lstm(Operation& op);
Status svdf(Operation& op);

// Keeps the sizes that follow from a layer within 32 bits.
Status require_few_enough(Operation& op, int32_t count, const char* what);

// Reads one matrix of a product whose depth, channels and element are set. The first matrix settles
// the product's form, and the others must agree. `scale` is 1 for floats.
Status read_matrix(Operation& op, int32_t index, bool is_first, ProductParams* product,
                   Tensor* weights, float* scale);

// Reads a variable tensor of `count` elements, for the operator to update.
Status read_state(Operation& op, int32_t index, const char* role, Type type, int64_t count,
                  Tensor* state, Quantization* quantization);

// These two give null if the build has none.
const MatmulLoops* select_product(Operation& op, const ProductParams& product, int32_t rows);
const MapLoop* select_rescaling(Operation& op, Lane to);

}  // namespace tarn::ops
