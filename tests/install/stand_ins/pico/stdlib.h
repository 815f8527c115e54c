// As much of the Pico SDK as the example uses.
#pragma once

inline void stdio_init_all() {}
