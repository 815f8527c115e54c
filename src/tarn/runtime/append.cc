#include "tarn/runtime/append.h"

#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

void append_to_ring(const uint8_t* input, int32_t rows, int32_t row_bytes, uint8_t* ring,
                    int32_t slots) {
  int32_t slot = oldest_slot(ring);
  while (rows != 0) {
    const int32_t run = min(rows, slots - slot);
    memcpy(ring + slot * row_bytes, input, run * row_bytes);
    input += run * row_bytes;
    rows -= run;
    slot = slot + run == slots ? 0 : slot + run;
  }
  set_oldest_slot(ring, slot);
}

// A microcontroller's memmove may go byte by byte. Variables are aligned, so most can go by words.
void move_down(uint8_t* data, int32_t distance, int32_t bytes) {
  using Word __attribute__((may_alias)) = uint32_t;
  constexpr int32_t kWords = 8;
  if (sizeof(void*) == 4 && !kSmallCode && distance % 4 == 0) {
    for (; bytes >= 4 * kWords; bytes -= 4 * kWords, data += 4 * kWords) {
      Word words[kWords];
      TARN_UNROLL for (int32_t i = 0; i < kWords; ++i) {
        words[i] = reinterpret_cast<const Word*>(data + distance)[i];
      }
      TARN_UNROLL for (int32_t i = 0; i < kWords; ++i) reinterpret_cast<Word*>(data)[i] = words[i];
    }
  }
  memmove(data, data + distance, bytes);
}

}  // namespace

void append(Instance& instance, const Step& step) {
  const Program& program = *instance.program;
  const auto& p = *reinterpret_cast<const AppendParams*>(program.at(step.params));
  const Source* const inputs = program.inputs(step).data;
  const uint8_t* const input = instance.address(inputs[0]);
  const Value& value = program.values().data[inputs[1].index()];
  uint8_t* const variable = instance.address(value.space, value.offset);
  const int32_t element_bytes = step.input_bytes[1];
  if (value.is_ring()) {
    return append_to_ring(input, p.count / p.row_elements, p.row_elements * element_bytes, variable,
                          value.line_buffer_rows);
  }
  const int32_t new_bytes = p.count * element_bytes;
  const int32_t kept_bytes = p.variable_count * element_bytes - new_bytes;
  if (new_bytes == 0 || input == variable + kept_bytes) return;
  move_down(variable, new_bytes, kept_bytes);
  memcpy(variable + kept_bytes, input, new_bytes);
}

}  // namespace tarn
