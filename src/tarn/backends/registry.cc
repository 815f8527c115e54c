// The one list of the back ends in this build.
#include "tarn/backends/devices.h"
#include "tarn/backends/highway/backends.h"
#include "tarn/backends/portable/loops.h"

namespace tarn {
namespace {

// Those that need no check at run time, fastest first.
constexpr const Backend* kBuiltIn[] = {
#if TARN_HAS_HELIUM
    &helium::kBackend,
#elif TARN_HAS_ARM_DSP
    &arm_dsp::kBackend,
#elif TARN_HAS_RVV
    &rvv::kBackend,
#elif __SIZEOF_POINTER__ == 4
    &word::kBackend,
#endif
    &portable::kBackend,
};

}  // namespace

const Backend& portable_backend() { return portable::kBackend; }

const Backend& fastest_backend() {
#if TARN_WITH_HIGHWAY
  return highway::widest_backend();
#else
  return *kBuiltIn[0];
#endif
}

const Backend* backend_at(size_t index) {
#if TARN_WITH_HIGHWAY
  for (size_t i = 0; const Backend* backend = highway::backend_at(i); ++i) {
    if (index-- == 0) return backend;
  }
#endif
  for (const Backend* backend : kBuiltIn) {
    if (index-- == 0) return backend;
  }
  return nullptr;
}

const char* name_of(const Backend& backend) { return backend.name; }

}  // namespace tarn
