// For Arduino, which finds a library only by a header at the top of its src/.
#pragma once

#if __cplusplus < 201703L
#error "Tarn needs C++17, and this board's core is set to an older standard"
#endif

#include "tarn/operators.h"
