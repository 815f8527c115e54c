// What the probes that run a list of models share.
#pragma once

#include "common/console.h"
#include "tarn/interpreter.h"

namespace tarn::board {

// Reads each file of "job", in which a file follows its size, into `room`, and calls visit(bytes).
template <class Visit>
void for_each_file(Memory room, Visit visit) {
  const int job = open_to_read("job");
  for (uint32_t bytes = 0; read(job, &bytes, sizeof bytes);) {
    if (bytes > room.bytes || !read(job, room.data, bytes)) fail("cannot read a file");
    visit(bytes);
  }
}

enum class Floats : uint8_t { kAnyBits, kFinite };

// Quantised elements and floats are random. Others are zeros, since they may be indices.
inline void fill_inputs(Interpreter& interpreter, Floats floats) {
  uint32_t state = 1;
  for (size_t i = 0; i < interpreter.input_count(); ++i) {
    const InputTensor input = interpreter.input(i);
    const bool varies = input.type == Type::kFloat32 || is_quantized(input.type);
    const bool stays_finite = input.type == Type::kFloat32 && floats == Floats::kFinite;
    for (size_t at = 0; at < input.bytes; ++at) {
      state = state * 1664525 + 1013904223;
      const uint32_t mask = stays_finite && at % 4 == 3 ? 0xBF : 0xFF;
      static_cast<uint8_t*>(input.data)[at] = varies ? state >> 24 & mask : 0;
    }
  }
}

inline uint32_t checksum_of_outputs(const Interpreter& interpreter) {
  uint32_t sum = 1;
  for (size_t i = 0; i < interpreter.output_count(); ++i) {
    const OutputTensor output = interpreter.output(i);
    for (size_t at = 0; at < output.bytes; ++at) {
      sum = 31 * sum + static_cast<const uint8_t*>(output.data)[at];
    }
  }
  return sum;
}

}  // namespace tarn::board
