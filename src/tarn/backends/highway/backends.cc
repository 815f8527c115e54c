#if TARN_WITH_HIGHWAY
#include "tarn/backends/highway/backends.h"

#include "tarn/backends/devices.h"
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
    select_fold,
    select_map,
    select_search,
    select_binary,
    select_matmul,
    select_depthwise,
    select_unary,
    /*is_host=*/true,
    /*macs_per_cycle=*/64,
};

constexpr Backend with_dot_products(Backend backend) {
  backend.matmul = select_matmul_with_dot_products;
  backend.depthwise = select_depthwise_with_dot_products;
  return backend;
}

constexpr Backend kWithDotProducts = with_dot_products(kBackend);

const Backend* this_backend(bool has_dot_products) {
  return has_dot_products ? &kWithDotProducts : &kBackend;
}
#else
const Backend* this_backend(bool /*has_dot_products*/) { return &portable::kBackend; }
#endif

}  // namespace tarn::highway::HWY_NAMESPACE

#if HWY_ONCE
#if HWY_ARCH_X86
#include <cpuid.h>
#elif HWY_ARCH_ARM_A64 && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace tarn::highway {
namespace {

struct InstructionSet {
  const Backend* (*backend)(bool has_dot_products);  // Null if the build leaves it out.
  bool is_usable;
  bool (*has_dot_products)();
};

#if HWY_ARCH_X86
// Older compilers' run-time libraries don't know this one.
bool has_avx_vnni() {
  unsigned int a = 0;
  unsigned int unused = 0;
  return __get_cpuid_count(7, 1, &a, &unused, &unused, &unused) != 0 && (a >> 4 & 1) != 0;
}
#else
bool has_sdot() {
#if defined(__ARM_FEATURE_DOTPROD)
  return true;
#elif defined(HWCAP_ASIMDDP)
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}
#endif

}  // namespace

// The compiler's run-time library asks the processor. Highway's own dispatch would too, but only
// through libhwy, which every program that uses Tarn would then need.
const Backend* backend_at(size_t index) {
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2");
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  const InstructionSet sets[] = {{HWY_CHOOSE_AVX3(this_backend), avx512,
                                  []() -> bool { return __builtin_cpu_supports("avx512vnni"); }},
                                 {HWY_CHOOSE_AVX2(this_backend), avx2, has_avx_vnni},
                                 {HWY_CHOOSE_SSE4(this_backend), sse4, [] { return false; }}};
#else
  // Every 64-bit Arm has NEON.
  const InstructionSet sets[] = {{&HWY_STATIC_DISPATCH(this_backend), true, has_sdot}};
#endif
  for (const InstructionSet& set : sets) {
    if (!set.is_usable || set.backend == nullptr || set.backend(false) == &portable::kBackend)
      continue;
    if (index-- == 0) return set.backend(set.has_dot_products());
  }
  return nullptr;
}

const Backend& widest_backend() {
  const Backend* widest = backend_at(0);
  return widest != nullptr ? *widest : portable::kBackend;
}

}  // namespace tarn::highway
#endif  // HWY_ONCE
#endif  // TARN_WITH_HIGHWAY
