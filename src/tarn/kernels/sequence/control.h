// Control flow, as steps. They nest like brackets, and the planner turns them into jumps:
//
//   kIf ... kElse ... kEndIf            kLoop ... kBreakUnless ... kEndLoop
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

// The first three read a condition, which is one bool.
enum class Control : int32_t {
  kIf,
  kBreakUnless,
  kReturnUnless,  // Ends the inference.
  kElse,
  kEndIf,
  kLoop,
  kEndLoop,
  kInitialValues,  // The inference's steps end here, and those that a reset runs begin.
};

// It only marks a place among the steps, and is never run. Its one parameter is a Control.
extern const Kernel kControlKernel;

// Counts inferences in its input, an int32, and writes a bool: true once in each period. Its one
// parameter is that period, as an int32.
extern const Kernel kCountdownKernel;

}  // namespace tarn
