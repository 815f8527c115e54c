// The interpreter that can say how much of its arena is taken.
#pragma once

#include "tensorflow/lite/micro/micro_interpreter.h"
#include "tensorflow/lite/micro/recording_micro_allocator.h"

namespace tflite {

class RecordingMicroInterpreter : public MicroInterpreter {
 public:
  RecordingMicroInterpreter(ModelFile model, const MicroOpResolver& resolver,
                            RecordingMicroAllocator* allocator,
                            MicroResourceVariables* variables = nullptr,
                            MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, allocator, variables, profiler) {}

  RecordingMicroInterpreter(ModelFile model, const MicroOpResolver& resolver, uint8_t* arena,
                            size_t bytes, MicroResourceVariables* variables = nullptr,
                            MicroProfilerInterface* profiler = nullptr)
      : MicroInterpreter(model, resolver, RecordingMicroAllocator::Create(arena, bytes), variables,
                         profiler) {
    tarn_options().plan = tarn::Plan::kFastestThatFits;
  }

  const RecordingMicroAllocator& GetMicroAllocator() const {
    return static_cast<const RecordingMicroAllocator&>(*allocator_);
  }
};

}  // namespace tflite
