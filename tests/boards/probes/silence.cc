// Firmware that ends well without a reply.
#include "common/board.h"

int tarn::board::firmware_main() { return 0; }
