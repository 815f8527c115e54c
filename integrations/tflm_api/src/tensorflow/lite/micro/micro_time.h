// The profiler's clock. A program may define its own of both functions. By default they are the C
// library's clock() if TF_LITE_USE_CTIME is defined, and otherwise give 0.
#pragma once

#include <stdint.h>

namespace tflite {

uint32_t ticks_per_second();
uint32_t GetCurrentTimeTicks();

// 0 if there is no clock.
uint32_t TicksToMs(int32_t ticks);

}  // namespace tflite
