// The Register_... functions. A program links only the operators whose functions it calls.
#pragma once

#include "tarn/operators.h"

struct TFLMRegistration {
  // Tarn does not run kernels that are written for TFLM: see tarn/custom_operator.h.
  constexpr explicit TFLMRegistration(const tarn::NamedOperator& named) : op(&named) {}

  const tarn::NamedOperator* op;
};

#define TARN_REGISTER(registration, name) \
  constexpr TFLMRegistration Register_##registration() { return TFLMRegistration(tarn::op::name); }
// TFLM gives the Signal operators' by pointer.
#define TARN_REGISTER_SIGNAL(registration, name)                     \
  namespace tflm_signal {                                            \
  inline const TFLMRegistration* Register_##registration() {         \
    static constexpr TFLMRegistration kRegistration(tarn::op::name); \
    return &kRegistration;                                           \
  }                                                                  \
  }

namespace tflite {

#define TARN_TFLM_OPERATOR(add, registration, name) TARN_REGISTER(registration, name)
#define TARN_TFLM_SIGNAL_OPERATOR(add, registration, name) TARN_REGISTER_SIGNAL(registration, name)
#include "tarn_tflm_api/operator_names.h"
#undef TARN_TFLM_OPERATOR
#undef TARN_TFLM_SIGNAL_OPERATOR

// These link only the micro-kernels for int8.
TARN_REGISTER(ADD_INT8, kAddInt8)
TARN_REGISTER(AVERAGE_POOL_2D_INT8, kAveragePool2dInt8)
TARN_REGISTER(BATCH_MATMUL_INT8, kBatchMatmulInt8)
TARN_REGISTER(CONV_2D_INT8, kConv2dInt8)
TARN_REGISTER(CONV_2D_INT8REF, kConv2dInt8)
TARN_REGISTER(DEPTHWISE_CONV_2D_INT8, kDepthwiseConv2dInt8)
TARN_REGISTER(FULLY_CONNECTED_INT8, kFullyConnectedInt8)
TARN_REGISTER(MAX_POOL_2D_INT8, kMaxPool2dInt8)
TARN_REGISTER(MUL_INT8, kMulInt8)
TARN_REGISTER(SOFTMAX_INT8, kSoftmaxInt8)
TARN_REGISTER(TRANSPOSE_CONV_INT8, kTransposeConvInt8)

// These link the operator in all its types.
TARN_REGISTER(ADD_INT16, kAdd)
TARN_REGISTER(AVERAGE_POOL_2D_INT16, kAveragePool2d)
TARN_REGISTER(BATCH_MATMUL_INT16, kBatchMatmul)
TARN_REGISTER(CONV_2D_INT4, kConv2d)
TARN_REGISTER(CONV_2D_INT16, kConv2d)
TARN_REGISTER(DEPTHWISE_CONV_2D_INT4, kDepthwiseConv2d)
TARN_REGISTER(DEPTHWISE_CONV_2D_INT16, kDepthwiseConv2d)
TARN_REGISTER(FULLY_CONNECTED_INT4, kFullyConnected)
TARN_REGISTER(FULLY_CONNECTED_INT16, kFullyConnected)
TARN_REGISTER(MAX_POOL_2D_INT16, kMaxPool2d)
TARN_REGISTER(MAXIMUM_INT8, kMaximum)
TARN_REGISTER(MINIMUM_INT8, kMinimum)
TARN_REGISTER(PAD_INT8, kPad)
TARN_REGISTER(SOFTMAX_INT8_INT16, kSoftmax)
TARN_REGISTER(SOFTMAX_INT16, kSoftmax)
TARN_REGISTER(SVDF_INT8, kSvdf)
TARN_REGISTER(TRANSPOSE_INT8, kTranspose)
TARN_REGISTER(UNIDIRECTIONAL_SEQUENCE_LSTM_INT8, kUnidirectionalSequenceLstm)
TARN_REGISTER(UNIDIRECTIONAL_SEQUENCE_LSTM_INT16, kUnidirectionalSequenceLstm)
TARN_REGISTER_SIGNAL(IRFFT_FLOAT, kSignalIrfft)
TARN_REGISTER_SIGNAL(IRFFT_INT16, kSignalIrfft)
TARN_REGISTER_SIGNAL(IRFFT_INT32, kSignalIrfft)
TARN_REGISTER_SIGNAL(RFFT_FLOAT, kSignalRfft)
TARN_REGISTER_SIGNAL(RFFT_INT16, kSignalRfft)
TARN_REGISTER_SIGNAL(RFFT_INT32, kSignalRfft)

}  // namespace tflite

#undef TARN_REGISTER
#undef TARN_REGISTER_SIGNAL
