// Firmware that never ends.
#include "common/board.h"

int tarn::board::firmware_main() {
  for (;;) read_counter();
}
