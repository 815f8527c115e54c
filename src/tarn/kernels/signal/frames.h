// From streams of samples to overlapping frames, and back.
#pragma once

#include "tarn/kernels/core/whole_tensors.h"

namespace tarn {

// Each `step` samples of an int16 stream join its history. A frame is the start of the two
// together, and the history is then their end. A delay line is the case where a frame is one step
// long.
//
// The inputs are the samples, the histories and an int32 count of steps. A second output, if there
// is one, says whether every frame was due. Those that aren't are zeros.
struct FramerParams {
  int32_t streams = 1;
  int32_t steps = 1;  // Of each stream, in one inference.
  int32_t step = 0;
  int32_t frame = 0;
  int32_t history = 0;
  int32_t warm_up = 0;        // The steps before the first frame is due.
  int32_t period = 1;         // From then on, a frame is due once in this many.
  int32_t repeats_first = 0;  // If 1, the history starts as copies of the first step, not as zeros.
};
extern const Kernel kFramerKernel;

// Adds each frame to what earlier ones left, and gives out the first `step` sums. The inputs are
// the frames, and for each stream the frame - step sums that wait. int16 sums saturate.
struct OverlapAddParams {
  int32_t streams = 0;
  int32_t frames = 0;
  int32_t frame = 0;
  int32_t step = 0;
  int32_t element_bytes = 0;
};
extern const Kernel kOverlapAddKernel;

}  // namespace tarn
