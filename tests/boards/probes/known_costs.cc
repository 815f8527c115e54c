// Firmware that measures work whose cost is known.
#include "common/console.h"
#include "common/measure.h"

namespace tarn::board {
namespace {

void thousand_instructions(void* /*unused*/) { asm volatile(".rept 1000\nnop\n.endr"); }

void kilobyte_of_stack(void* /*unused*/) {
  volatile uint8_t bytes[1024];
  for (volatile uint8_t& byte : bytes) byte = 0;
}

}  // namespace

int firmware_main() {
  // Each round starts at another phase of the counter's tick.
  for (int round = 0; round < 20; ++round) {
    print_line("instructions %", measure(thousand_instructions, nullptr).instructions);
  }
  print_line("stack %", measure(kilobyte_of_stack, nullptr).stack_bytes);
  return 0;
}

}  // namespace tarn::board
