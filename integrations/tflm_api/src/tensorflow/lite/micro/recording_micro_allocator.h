// The allocator that can say how much of its arena is taken.
#pragma once

#include "tensorflow/lite/micro/micro_allocator.h"

namespace tflite {

class RecordingMicroAllocator : public MicroAllocator {
 public:
  static RecordingMicroAllocator* Create(uint8_t* arena, size_t bytes);

  void PrintAllocations() const;

  TARN_LACKS(GetRecordedAllocation, "`tarn inspect` gives the arena's parts")
  TARN_LACKS(GetSimpleMemoryAllocator, "used_bytes() gives the total, and `tarn inspect` its parts")
};

}  // namespace tflite
