// The one list of the back ends in this build.
#include "tarn/backends/highway/backends.h"
#include "tarn/backends/portable/loops.h"

namespace tarn {

const Backend& portable_backend() { return portable::kBackend; }

const Backend& fastest_backend() {
#if TARN_WITH_HIGHWAY
  return highway::widest_backend();
#else
  return portable::kBackend;
#endif
}

const Backend* backend_at(size_t index) {
#if TARN_WITH_HIGHWAY
  for (size_t i = 0; const Backend* backend = highway::backend_at(i); ++i) {
    if (index-- == 0) return backend;
  }
#endif
  return index == 0 ? &portable::kBackend : nullptr;
}

const char* name_of(const Backend& backend) { return backend.name; }

}  // namespace tarn
