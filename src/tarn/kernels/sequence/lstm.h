// An LSTM layer over a sequence. The input's share of the gates doesn't depend on earlier steps, so
// it is worked out for several steps at once, which reads its weights fewer times.
#pragma once

#include "tarn/kernels/sequence/lstm_cell.h"
#include "tarn/kernels/sequence/product.h"

namespace tarn {

// The kernel's inputs. Each of the three groups has one for each Gate.
enum LstmInput : int32_t {
  kLstmSequence,
  kLstmInputWeights,
  kLstmHiddenWeights = kLstmInputWeights + kGateCount,
  kLstmBiases = kLstmHiddenWeights + kGateCount,
  kLstmHidden = kLstmBiases + kGateCount,
  kLstmCells,
};

struct LstmParams {
  struct Side {
    ProductParams product;
    Multiplier multipliers[kGateCount];  // As in Weights, but int8 has them too.
  };
  Side from_input;
  Side from_hidden;
  CellParams cell;
  int32_t batches = 0;
  int32_t steps = 0;
  uint8_t steps_at_once = 1;
  bool time_major = false;
  int8_t bias_bytes = 0;
  uint8_t unused = 0;
};

struct LstmMicroKernels {
  const MatmulLoops* from_input;
  const MatmulLoops* from_hidden;
  // For float, the UnaryLoops of logistic and tanh. For int8, a MapLoop from sums to gates.
  const void* functions[2];
};

int64_t lstm_scratch_bytes(const LstmParams& params, const LstmMicroKernels& micro_kernels);

extern const Kernel kLstmFloatKernel;
extern const Kernel kLstmInt8Kernel;
extern const Kernel kLstmInt16Kernel;

}  // namespace tarn
