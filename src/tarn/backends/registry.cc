// The back ends that can run in this build, and which of them is the default.
#include "tarn/backends/devices.h"
#include "tarn/backends/highway/backends.h"

namespace tarn {
namespace {

template <Subset kSubset, template <Subset> class Only>
constexpr const Backend& table_of([[maybe_unused]] const Backend& whole) {
  if constexpr (kSubset == Subset::kAll) {
    return whole;  // NOLINT(bugprone-return-const-ref-from-parameter): back ends are static.
  } else {
    return Only<kSubset>::kBackend;
  }
}

// The fastest that needs no check at run time, or a subset of it.
template <Subset kSubset>
constexpr const Backend& built_in() {
#define TARN_RETURN_IF(name, condition, ...) \
  if constexpr (condition) return table_of<kSubset, name::Only>(name::kBackend);
  TARN_EACH_DEVICE_BACKEND(TARN_RETURN_IF)
  return table_of<kSubset, portable::Only>(portable::kBackend);
}

// A constant, so that even an unoptimised build links no other back end.
template <Subset kSubset = Subset::kAll>
constexpr const Backend* kBuiltIn = &built_in<kSubset>();

#define TARN_OR(name, condition, ...) || (condition)
constexpr bool kIsTuned =
    false TARN_EACH_DEVICE_BACKEND(TARN_OR);  // NOLINT(misc-redundant-expression)

}  // namespace

const Backend& portable_backend() { return portable::kBackend; }

const Backend& fastest_backend() {
#if TARN_WITH_HIGHWAY
  return highway::widest_backend();
#else
  return *kBuiltIn<>;
#endif
}

template <Subset kSubset>
const Backend& fastest_backend_for() {
#if TARN_WITH_HIGHWAY
  return fastest_backend();
#else
  return *kBuiltIn<kSubset>;
#endif
}

#define TARN_INSTANTIATE(subset) template const Backend& fastest_backend_for<subset>();
TARN_EACH_SUBSET(TARN_INSTANTIATE)

const Backend* backend_at(size_t index) {
#if TARN_WITH_HIGHWAY
  for (size_t i = 0; const Backend* backend = highway::backend_at(i); ++i) {
    if (index-- == 0) return backend;
  }
#endif
  if (kIsTuned && index-- == 0) return kBuiltIn<>;
  return index == 0 ? &portable::kBackend : nullptr;
}

const char* name_of(const Backend& backend) { return backend.name; }

}  // namespace tarn
