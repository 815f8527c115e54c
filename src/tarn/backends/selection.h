// What a back end's select functions are made of. All of it works in constant expressions, so that
// a model that was compiled ahead of time links only the micro-kernels that it names.
#pragma once

#include "tarn/backends/linked.h"

namespace tarn {

constexpr const char* kNoSuchMicroKernel =
    TARN_MESSAGES ? "it has no micro-kernel for this case" : "";

// The result of a select function: micro-kernels with static storage, or else null and the reason.
template <class Loops>
struct Offer {
  const Loops* loops = nullptr;
  const char* reason = kNoSuchMicroKernel;
};

// For a table that is asked first. See portable/remainder.h for one that isn't.
struct NothingBefore {
  template <class Listed>
  static constexpr bool kHas = false;
};

// What a select function looks up: an operation, and the types that it reads and writes. `Before`
// says which entries an earlier back end always answers for.
template <class Op, Subset kSubset = Subset::kAll, class Before = NothingBefore>
struct Key {
  uint16_t bits;

  constexpr Op op() const { return static_cast<Op>(bits >> 8); }
  constexpr Lane from() const { return static_cast<Lane>(bits >> 4 & 15); }
  constexpr Lane to() const { return static_cast<Lane>(bits & 15); }
};

template <Subset kSubset = Subset::kAll, class Before = NothingBefore, class Op>
constexpr Key<Op, kSubset, Before> key_of(Op op, Lane from, Lane to) {
  return {static_cast<uint16_t>(static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(from) << 4 |
                                static_cast<uint32_t>(to))};
}

// One row of a select function's table. `kFields` are those of Loops, in order.
template <class Loops, auto kOp, class From, class To, decltype(auto)... kFields>
struct Entry {
  static constexpr auto kKey = key_of(kOp, kLaneOf<From>, kLaneOf<To>);
  static constexpr Loops kLoops{kFields...};
};

template <class Listed, Subset kSubset, class Before = NothingBefore>
constexpr bool is_linked() {
  constexpr auto kKey = Listed::kKey;
  return is_linked<kSubset>(&Listed::kLoops, kKey.op(), kKey.from(), kKey.to()) &&
         !Before::template kHas<Listed>;
}

// Whether a constant pointer is null. It is compared as a template argument, because GCC can't
// compare an address with null in a constant expression under -fno-delete-null-pointer-checks or
// -fsanitize=undefined.
template <auto kPointer>
struct PointerTo;
template <auto kPointer>
inline constexpr bool kIsNull = kSame<PointerTo<kPointer>, PointerTo<decltype(kPointer){}>>;

// The entries that this build can ask for.
template <class Loops, Subset kSubset, class Before, class... Entries>
struct LinkedEntries {
  static constexpr int32_t kCount = (0 + ... + is_linked<Entries, kSubset, Before>());

  struct Row {
    uint16_t key;
    const Loops* loops;
  };
  Row rows[max(kCount, int32_t{1})];

  constexpr LinkedEntries() : rows{} {
    Row* next = rows;
    (add<Entries>(next), ...);
  }

 private:
  template <class Listed>
  static constexpr void add(Row*& next) {
    if constexpr (is_linked<Listed, kSubset, Before>())
      *next++ = {Listed::kKey.bits, &Listed::kLoops};
  }
};

template <class Loops, Subset kSubset, class Before, class... Entries>
inline constexpr LinkedEntries<Loops, kSubset, Before, Entries...> kLinkedEntries;

// Selects the first of `Entries` whose kKey matches. Each has static kKey and kLoops. Those that
// this build can't ask for leave nothing behind.
template <class Loops, class... Entries, class Op, Subset kSubset, class Before>
constexpr Offer<Loops> select_from(Key<Op, kSubset, Before> key) {
  const auto& linked = kLinkedEntries<Loops, kSubset, Before, Entries...>;
  for (const auto* row = linked.rows; row != linked.rows + linked.kCount; ++row) {
    if (row->key == key.bits) return {row->loops};
  }
  return {};
}

// The name that released back ends know.
template <class Loops, class... Entries, class Op, Subset kSubset>
constexpr Offer<Loops> offer_from(Key<Op, kSubset> key) {
  return select_from<Loops, Entries...>(key);
}

}  // namespace tarn
