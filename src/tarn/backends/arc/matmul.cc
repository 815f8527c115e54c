#include "tarn/backends/arc/matmul.h"

#if TARN_HAS_ARC

#include "tarn/backends/arc/dot.h"

namespace tarn::arc {

template <class T>
void multiply(const Matmul& m) {
  word::multiply_by_panels<T, word::HalfwordPanel<Dot>>(m);
}
template void multiply<int8_t>(const Matmul&);
template void multiply<int16_t>(const Matmul&);

template <class T>
void multiply_one_pixel(const Matmul& m) {
  word::multiply_one_pixel_by_halfwords<T, Dot>(m);
}
template void multiply_one_pixel<int8_t>(const Matmul&);
template void multiply_one_pixel<int16_t>(const Matmul&);

}  // namespace tarn::arc

#endif  // TARN_HAS_ARC
