// What Tarn's adapters add to TFLM. Firmware that only wants the faster kernels needs none of it.
// See docs/tflm.md.
#pragma once

#include "tarn/base/options.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"
#include "tensorflow/lite/micro/micro_mutable_op_resolver.h"

namespace tflite {

// The type is TFLMRegistration, or TfLiteRegistration in old copies.
decltype(Register_MAX_POOL_2D()) Register_REDUCE_PROD();
decltype(Register_MAX_POOL_2D()) Register_REDUCE_ANY();

// Old copies lack these two.
decltype(Register_MAX_POOL_2D()) Register_REDUCE_MIN();
decltype(Register_MAX_POOL_2D()) Register_REDUCE_ALL();

}  // namespace tflite

namespace tarn::tflm {

// A MicroMutableOpResolver that also takes the reductions that some or all copies of TFLM lack.
// Those four don't count towards `kOperators`.
template <unsigned int kOperators>
class OpResolver : public tflite::MicroMutableOpResolver<kOperators> {
  using Base = tflite::MicroMutableOpResolver<kOperators>;
  using Registration = decltype(tflite::Register_MAX_POOL_2D());
  using Parser = decltype(&tflite::ParseReducer);

 public:
  TF_LITE_REMOVE_VIRTUAL_DELETE

  using Base::Base;
  using Base::FindOp;

  TfLiteStatus AddReduceProd() {
    return add(tflite::BuiltinOperator_REDUCE_PROD, tflite::Register_REDUCE_PROD());
  }
  TfLiteStatus AddReduceAny() {
    return add(tflite::BuiltinOperator_REDUCE_ANY, tflite::Register_REDUCE_ANY());
  }
  TfLiteStatus AddReduceMin(const Registration& registration = tflite::Register_REDUCE_MIN()) {
    return add(tflite::BuiltinOperator_REDUCE_MIN, registration);
  }
  TfLiteStatus AddReduceAll(const Registration& registration = tflite::Register_REDUCE_ALL()) {
    return add(tflite::BuiltinOperator_REDUCE_ALL, registration);
  }

  const Registration* FindOp(tflite::BuiltinOperator op) const override {
    const Registration* own = find(op);
    return own != nullptr ? own : Base::FindOp(op);
  }

  Parser GetOpDataParser(tflite::BuiltinOperator op) const override {
    return find(op) != nullptr ? tflite::ParseReducer : Base::GetOpDataParser(op);
  }

 private:
  const Registration* find(tflite::BuiltinOperator op) const {
    for (int i = 0; i < count_; ++i) {
      if (added_[i].builtin_code == op) return &added_[i];
    }
    return nullptr;
  }

  TfLiteStatus add(tflite::BuiltinOperator op, const Registration& registration) {
    if (FindOp(op) != nullptr) {
      MicroPrintf("Tarn: the resolver already has operator %d", static_cast<int>(op));
      return kTfLiteError;
    }
    added_[count_] = registration;
    added_[count_++].builtin_code = op;
    return kTfLiteOk;
  }

  Registration added_[4] = {};
  int count_ = 0;
};

// A bank of fast local memory, outside the arena. The fields mean what they do in tarn::Options.
struct FastBank {
  Memory memory = {};
  CopyEngine copy_engine = {};
  uint32_t cache_line_bytes = 0;
  uint32_t slow_memory_cycles = kPsramCycles;
};

// Pools and reductions that are prepared from now on go through the bank in tiles, so call this
// before AllocateTensors. They use it only while they run. An empty bank turns tiles off again.
TfLiteStatus set_fast_memory(const FastBank& bank);

}  // namespace tarn::tflm
