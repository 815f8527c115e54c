// TFLM's headers include these, so programs use them without saying so.
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The layer itself needs no C++ library.
#if __has_include(<vector>)

// An Arduino core's macros would break them.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("abs")
#pragma push_macro("round")
#undef min
#undef max
#undef abs
#undef round

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("abs")
#pragma pop_macro("round")

#endif
