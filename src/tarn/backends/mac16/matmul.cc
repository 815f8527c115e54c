#include "tarn/backends/mac16/matmul.h"

#if TARN_HAS_MAC16

#include "tarn/backends/mac16/dot.h"

namespace tarn::mac16 {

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

}  // namespace tarn::mac16

#endif  // TARN_HAS_MAC16
