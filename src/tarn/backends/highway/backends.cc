#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/backends.h"

#include "tarn/backends/highway/config.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tarn/backends/highway/backends.cc"
#include <hwy/foreach_target.h>

#include "tarn/backends/highway/vectors-inl.h"

namespace tarn::highway::HWY_NAMESPACE {

#if TARN_HAS_VECTORS
constexpr const char* kName = !HWY_ARCH_X86            ? "neon"
                              : HWY_TARGET == HWY_SSE4 ? "sse4"
                              : HWY_TARGET == HWY_AVX2 ? "avx2"
                                                       : "avx512";

constexpr Backend kBackend{
    kName,
    &portable::kBackend,
    /*alignment=*/64,
    /*ample_scratch_bytes=*/32768,
    /*tight_scratch_bytes=*/1024,
    offer_fold,
    offer_map,
    offer_search,
    offer_binary,
    offer_matmul,
    offer_depthwise,
    /*is_host=*/true,
};

const Backend* this_backend() { return &kBackend; }
#else
const Backend* this_backend() { return &portable::kBackend; }
#endif

}  // namespace tarn::highway::HWY_NAMESPACE

#if HWY_ONCE
namespace tarn::highway {

HWY_EXPORT(this_backend);

// Highway asks the processor once, and remembers.
const Backend& widest_backend() { return *HWY_DYNAMIC_DISPATCH(this_backend)(); }

const Backend* backend_at(size_t index) {
#if HWY_IDE || (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
  const bool vectors = &widest_backend() != &portable::kBackend;
  return vectors && index == 0 ? &widest_backend() : nullptr;
#else
  const char* previous = "";
  // Better sets have lower bits. Of those that share a name, the best stands for all.
  for (int64_t left = hwy::SupportedTargets() & HWY_TARGETS; left != 0; left &= left - 1) {
    hwy::ChosenTarget target;
    target.Update(left & -left);
    const Backend* backend = HWY_DISPATCH_TABLE(this_backend)[target.GetIndex()]();
    if (backend == &portable::kBackend || strcmp(backend->name, previous) == 0) continue;
    if (index-- == 0) return backend;
    previous = backend->name;
  }
  return nullptr;
#endif
}

}  // namespace tarn::highway
#endif  // HWY_ONCE
#endif  // TARN_WITH_HIGHWAY
