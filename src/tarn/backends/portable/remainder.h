// The fallback of a tuned back end's subset: only those portable micro-kernels that the tuned one
// lacks. The others could never be chosen, and would only take flash.
#pragma once

#include "tarn/backends/devices.h"
#include "tarn/backends/portable/fold.h"
#include "tarn/backends/portable/map.h"

namespace tarn::portable {

// The entries that a select function has.
template <class Loops, auto kSelect>
class OfferedBy {
  template <class Key>
  static constexpr const Loops* offer(Key key) {
    return kSelect({key.op(), key.from(), key.to()}).loops;
  }

 public:
  template <class Listed>
  static constexpr bool kHas = !kIsNull<offer(Listed::kKey)>;
};

template <Subset kSubset, auto kTunedFold, auto kTunedMap>
inline constexpr Backend kRemainder =
    subset_of(Backend{"portable", nullptr, 8, 0, 0, {}, {}, {}, {}, {}, {}}, nullptr,
              select_fold<kSubset, kLanesSideBySide, OfferedBy<FoldLoops, kTunedFold>>,
              select_map<kSubset, OfferedBy<MapLoop, kTunedMap>>);

// Where the tuned back end can't run, its table only serves planning, and compiling the portable
// micro-kernels once more would gain nothing.
template <bool kRuns, Subset kSubset, auto kTunedFold, auto kTunedMap>
constexpr const Backend* remainder() {
  if constexpr (kRuns && TARN_GENERAL_KERNELS) {
    return &kRemainder<kSubset, kTunedFold, kTunedMap>;
  } else {
    return &Only<kSubset>::kBackend;
  }
}

}  // namespace tarn::portable

// Defines the subsets of a back end that falls back on `portable`.
#define TARN_DEFINE_SUBSETS_OVER_PORTABLE(name, condition)                                    \
  TARN_DEFINE_SUBSETS_FROM(                                                                   \
      name,                                                                                   \
      (portable::remainder<condition, kSubset, select_fold<kSubset>, select_map<kSubset>>()), \
      select_fold, select_map)
