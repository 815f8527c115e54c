// Firmware that fills most of a Cortex-M4's code memory, as a runner built at -O0 fills much of it,
// and checks that labels leave it as it is.
#include "common/console.h"
#include "cycles/labels.h"

extern "C" const volatile uint8_t filling_begin[];
extern "C" const volatile uint8_t filling_end[];
asm(".pushsection .rodata\n"
    "filling_begin: .fill 0x380000, 1, 0xFF\n"
    "filling_end:\n"
    ".popsection");

int tarn::board::firmware_main() {
  for (uint32_t label = 0; label < kLabelCount; label += 4096) label_last_interval(label);
  for (const volatile uint8_t* byte = filling_begin; byte != filling_end; ++byte) {
    if (*byte != 0xFF) fail("a label was written into the firmware");
  }
  print_line("the firmware is whole");
  return 0;
}
