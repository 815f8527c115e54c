// For Arduino, which finds a library only by a header at the top of its src/. Sketches that were
// written for TFLM include this one first.
#pragma once

#include <Tarn.h>
