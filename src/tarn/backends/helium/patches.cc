#include "tarn/backends/helium/patches.h"

#include "tarn/backends/helium/detect.h"

#if TARN_HAS_HELIUM
#include "tarn/backends/helium/vectors.h"

namespace tarn::helium {

template <class T>
void im2col(const Block& block, int32_t /*zero_point*/) {
  const int32_t bytes = block.lanes * kBytes<T>;
  if (bytes <= 16) {
    const Some lanes = Vector<uint8_t>::first(bytes);
    return portable::for_each_pixel(block, [lanes](const uint8_t* in, uint8_t* out) {
      vstrbq_p_u8(out, vldrbq_z_u8(in, lanes), lanes);
    });
  }
  portable::for_each_pixel(block, [bytes](const uint8_t* in, uint8_t* out) {
    uint8x16_t x;
    __asm__ volatile(
        "dlstp.8 lr, %[bytes]\n"
        "1: vldrb.u8 %q[x], [%[in]], #16\n vstrb.8 %q[x], [%[out]], #16\n"
        "letp lr, 1b\n"
        : [x] "=&w"(x), [in] "+r"(in), [out] "+r"(out)
        : [bytes] "r"(bytes)
        : "lr", "memory");
  });
}

template void im2col<int8_t>(const Block&, int32_t);
template void im2col<int16_t>(const Block&, int32_t);
template void im2col<float>(const Block&, int32_t);

}  // namespace tarn::helium
#endif  // TARN_HAS_HELIUM
