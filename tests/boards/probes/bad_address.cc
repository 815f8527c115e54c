// Firmware that reads where there is no memory.
#include "common/board.h"

int tarn::board::firmware_main() { return *reinterpret_cast<const volatile int*>(0xF7000000); }
