// An LSTM layer over a sequence. The input's share of the gates doesn't depend on earlier steps, so
// it is worked out for several steps at once, which reads its weights fewer times.
#pragma once

#include "tarn/backends/signal_loops.h"
#include "tarn/backends/unary_loops.h"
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
    Multiplier multipliers[kGateCount];  // As in Weights.
  };
  Side from_input;
  Side from_hidden;
  CellParams cell;
  int32_t batches = 0;
  int32_t steps = 0;
  uint8_t steps_at_once = 1;
  bool time_major = false;
  int8_t bias_bytes = 0;
  bool has_wide_sums = false;  // As Channels::wide, for the input's side.
};

struct LstmMicroKernels {
  const MatmulLoops* from_input;
  const MatmulLoops* from_hidden;
  union {
    struct {
      const UnaryLoops* logistic;
      const UnaryLoops* tanh;
    } of_floats;
    struct {
      const SignalLoops* cells;
      const MapLoop* to_gates;  // From int8's sums.
    } of_integers;
  };
};

int64_t lstm_scratch_bytes(const LstmParams& params, const LstmMicroKernels& micro_kernels);

extern const Kernel kLstmFloatKernel;
extern const Kernel kLstmInt8Kernel;
extern const Kernel kLstmInt16Kernel;

}  // namespace tarn
