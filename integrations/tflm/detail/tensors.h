// TFLM's tensors and errors in Tarn's terms.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/base/status.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/c/common.h"
#include "tensorflow/lite/micro/kernels/kernel_util.h"
#include "tensorflow/lite/micro/micro_context.h"

#if __has_include("tensorflow/lite/micro/micro_log.h")
#include "tensorflow/lite/micro/micro_log.h"
#else
#include "tensorflow/lite/micro/micro_error_reporter.h"
#endif

namespace tarn::tflm {

// Whether it is from before TFLMRegistration.
#if __has_include("tensorflow/lite/micro/micro_common.h")
constexpr bool kIsOldTflm = false;
#else
constexpr bool kIsOldTflm = true;
#endif

constexpr Status kArenaFull{Code::kArenaTooSmall, "the arena is too small"};

// Every error leaves the adapters through here. TFLM then logs which node it was.
inline TfLiteStatus report(Status status) {
  if (status.ok()) return kTfLiteOk;
  MicroPrintf("Tarn: %s", status.message());
  return kTfLiteError;
}

inline Status read_type(TfLiteType stored, Type* type) {
  // clang-format off
  switch (stored) {
    case kTfLiteFloat32: *type = Type::kFloat32; return {};
    case kTfLiteInt8:    *type = Type::kInt8;    return {};
    case kTfLiteUInt8:   *type = Type::kUint8;   return {};
    case kTfLiteInt16:   *type = Type::kInt16;   return {};
    case kTfLiteInt32:   *type = Type::kInt32;   return {};
    case kTfLiteInt64:   *type = Type::kInt64;   return {};
    case kTfLiteBool:    *type = Type::kBool;    return {};
    default: return {Code::kUnsupported, "the input's element type is not supported"};
  }
  // clang-format on
}

// These two are for tensors that NodeTensors has checked.
TARN_INLINE Shape shape_of(const TfLiteIntArray& dims) {
  Shape shape;
  shape.rank = min<int32_t>(dims.size, kMaxRank);
  for (int32_t axis = 0; axis < shape.rank; ++axis) shape.dims[axis] = dims.data[axis];
  return shape;
}

inline int32_t count_of(const TfLiteIntArray& dims) {
  int32_t count = 1;
  for (int axis = 0; axis < dims.size; ++axis) count *= dims.data[axis];
  return count;
}

inline Status request_scratch(TfLiteContext* context, size_t bytes, int* index) {
  if (context->RequestScratchBufferInArena(context, bytes, index) == kTfLiteOk) return {};
  return {Code::kArenaTooSmall, "TFLM refused a scratch buffer"};
}

// A tensor with no scale holds plain integers.
inline Quantization quantization_of(const TfLiteTensor& tensor) {
  if (tensor.params.scale == 0 && tensor.params.zero_point == 0) return {};
  return {tensor.params.scale, tensor.params.zero_point};
}

// A node's tensors in full, which TFLM lends only during Prepare.
class NodeTensors {
 public:
  NodeTensors(TfLiteContext* context, const TfLiteNode* node)
      : micro_(*tflite::GetMicroContext(context)), node_(*node) {}
  NodeTensors(const NodeTensors&) = delete;
  NodeTensors& operator=(const NodeTensors&) = delete;

  ~NodeTensors() {
    for (TfLiteTensor* tensor : {output, axes, input}) {
      if (tensor != nullptr) micro_.DeallocateTempTfLiteTensor(tensor);
    }
  }

  // Borrows the tensors of a pool, which has one input, or of a reduction, which has two.
  Status borrow(int input_count) {
    if (node_.inputs->size != input_count || node_.outputs->size != 1) {
      return {Code::kInvalidModel, "the operator has the wrong number of inputs or outputs"};
    }
    constexpr Status kMissing{Code::kInvalidModel, "a tensor is missing, or the arena is full"};
    input = micro_.AllocateTempInputTensor(&node_, 0);
    if (input == nullptr) return kMissing;
    if (input_count == 2) {
      axes = micro_.AllocateTempInputTensor(&node_, 1);
      if (axes == nullptr) return kMissing;
      TARN_TRY(check(*axes));
    }
    output = micro_.AllocateTempOutputTensor(&node_, 0);
    if (output == nullptr) return kMissing;
    if (input->type != output->type) {
      return {Code::kInvalidModel, "the input and the output have different element types"};
    }
    TARN_TRY(check(*input));
    return check(*output);
  }

  TfLiteTensor* input = nullptr;
  TfLiteTensor* axes = nullptr;
  TfLiteTensor* output = nullptr;

 private:
  static Status check(const TfLiteTensor& tensor) {
    if (tensor.dims->size > kMaxRank) return {Code::kUnsupported, "a tensor's rank is above 8"};
    if (shape_of(*tensor.dims).count() < 0 || tensor.bytes > static_cast<size_t>(kMaxBytes)) {
      return {Code::kInvalidModel, "a tensor has a negative dimension, or is over 1 GiB"};
    }
    return {};
  }

  tflite::MicroContext& micro_;
  const TfLiteNode& node_;
};

}  // namespace tarn::tflm
