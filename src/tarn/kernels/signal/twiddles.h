// The points on the unit circle that Fourier transforms multiply by.
#pragma once

namespace tarn {

struct UnitPoint {
  double cosine;
  double sine;
};

// For |angle| < 7, each within 2^-58 before it is rounded to a double. No C library promises that,
// or the same bits as another. It matters at 60 degrees, where an integer twiddle is within an ulp
// of a tie.
UnitPoint unit_point(double angle);

}  // namespace tarn
