// What an interpreter asks of any profiler.
#pragma once

#include <stdint.h>

namespace tflite {

// An event's tag is its operator's name. Operators that Tarn has fused take turns on bands of rows,
// and each turn is an event. One that takes no step, such as a RESHAPE, has none.
class MicroProfilerInterface {
 public:
  virtual ~MicroProfilerInterface() = default;
  virtual uint32_t BeginEvent(const char* tag) = 0;
  virtual void EndEvent(uint32_t handle) = 0;

  // A virtual destructor would otherwise link the heap.
  static void operator delete(void* /*object*/) {}
};

}  // namespace tflite
