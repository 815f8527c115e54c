// The built-in back end cut down to what one operator can ask for, so that firmware which names its
// operators links no other micro-kernel. Each request gets just what the whole chain would give it.
#pragma once

#include "tarn/backends/arc/table.h"
#include "tarn/backends/arm_dsp/table.h"
#include "tarn/backends/helium/table.h"
#include "tarn/backends/mac16/table.h"
#include "tarn/backends/pie/table.h"
#include "tarn/backends/portable/table.h"
#include "tarn/backends/rvv/table.h"
#include "tarn/backends/word/table.h"

namespace tarn::operator_backend {

// A back end's table, as a constant expression.
template <const Backend* kBackend>
inline constexpr const Backend* kTableOf = &portable::kTable;
#define TARN_TABLE_OF(name, ...) \
  template <>                    \
  inline constexpr const Backend* kTableOf<&name::kBackend> = &name::kTable;
TARN_EACH_DEVICE_BACKEND(TARN_TABLE_OF)
#undef TARN_TABLE_OF

// NOLINTNEXTLINE(bugprone-macro-parentheses): each is one link of a chain.
#define TARN_IF_BUILT_IN(name, condition, ...) (condition) ? &name::kTable:
constexpr const Backend* kBuiltIn = TARN_EACH_DEVICE_BACKEND(TARN_IF_BUILT_IN) & portable::kTable;
#undef TARN_IF_BUILT_IN

// ---- The families that select by a Key. Their tables are made while compiling. ----

template <class Kind>
using OpOf = decltype(Kind::op);

// These kinds have one type.
template <class Kind>
inline constexpr bool kHasOneLane = kSame<Kind, SearchKind> || kSame<Kind, SignalKind>;

template <class Kind>
constexpr uint16_t key_bits(const Kind& kind) {
  if constexpr (kHasOneLane<Kind>) {
    return key_of(kind.op, kind.element, kind.element).bits;
  } else {
    const auto [op, from, to] = kind;
    return key_of(op, from, to).bits;
  }
}

template <class Kind>
constexpr Kind kind_of(Key<OpOf<Kind>> key) {
  if constexpr (kHasOneLane<Kind>) {
    return {key.op(), key.from()};
  } else {
    return {key.op(), key.from(), key.to()};
  }
}

template <class Loops, class Kind>
using Family = Offer<Loops> (*Backend::*)(const Kind&);

// The first offer along the chain from kTable on, or null.
template <class Loops, class Kind, Family<Loops, Kind> kFamily, uint16_t kKey,
          const Backend* kTable = kBuiltIn>
constexpr const Loops* first_offer() {
  constexpr auto kOwn = [] {
    if constexpr (kIsNull<kTable->*kFamily>) {
      return Offer<Loops>{};
    } else {
      return (kTable->*kFamily)(kind_of<Kind>({kKey}));
    }
  }();
  if constexpr (kIsNull<kOwn.loops> && !kIsNull<kTable->fallback>) {
    return first_offer<Loops, Kind, kFamily, kKey, kTableOf<kTable->fallback>>();
  } else {
    return kOwn.loops;
  }
}

// A quick test that is_linked implies, to spare the compiler most of the keys.
template <class Op>
constexpr bool may_need(const Needs& needs, Op op) {
  if constexpr (kSame<Op, MapOp>) {
    return needs.has(op) || op == MapOp::kRequantize ||
           (needs.has_any_fold() && op <= MapOp::kRootEach);
  }
  if constexpr (kSame<Op, BinaryOp>)
    return needs.has(op) || (op == BinaryOp::kAdd && needs.has(BinaryOp::kTotal));
  // Searches have a FoldOp too, but are listed as Need::kArgMax and kArgMin.
  if constexpr (kSame<Op, FoldOp>) return needs.has(op) || op <= FoldOp::kMin;
  return needs.has(op);
}

// Calls visit(key) for each that the subset can ask for.
template <Subset kSubset, class Loops, class Kind, class Visit>
constexpr void for_each_key(Visit visit) {
  constexpr int32_t kMaxOps = 64;
  constexpr int32_t kLanes = static_cast<int32_t>(Lane::kU64) + 1;
  for (int32_t number = 0; number < kMaxOps; ++number) {
    const auto op = static_cast<OpOf<Kind>>(number);
    const bool may_be_linked = may_need(kNeeded<kSubset>, op);
    for (int32_t lanes = 0; may_be_linked && lanes < kLanes * kLanes; ++lanes) {
      const auto from = static_cast<Lane>(lanes / kLanes);
      const auto to = static_cast<Lane>(lanes % kLanes);
      if (kHasOneLane<Kind> && from != to) continue;
      if (is_linked<kSubset>(static_cast<const Loops*>(nullptr), op, from, to))
        visit(key_of(op, from, to).bits);
    }
  }
}

template <Subset kSubset, class Loops, class Kind, Family<Loops, Kind> kFamily>
class KeyedFamily {
  static constexpr int32_t kKeyCount = [] {
    int32_t count = 0;
    for_each_key<kSubset, Loops, Kind>([&](uint16_t /*key*/) { ++count; });
    return count;
  }();
  struct Keys {
    uint16_t each[max(kKeyCount, int32_t{1})];
  };
  static constexpr Keys kKeys = [] {
    Keys keys{};
    int32_t count = 0;
    for_each_key<kSubset, Loops, Kind>([&](uint16_t key) { keys.each[count++] = key; });
    return keys;
  }();

  struct Row {
    uint16_t key;
    const Loops* loops;
  };

  // Calls list(row) for each key in the range that some back end has. Halving the range keeps the
  // templates' recursion shallow.
  template <int32_t kBegin, int32_t kEnd, class List>
  static constexpr void list_offers(List list) {
    if constexpr (kEnd - kBegin > 1) {
      list_offers<kBegin, (kBegin + kEnd) / 2>(list);
      list_offers<(kBegin + kEnd) / 2, kEnd>(list);
    } else if constexpr (kEnd > kBegin) {
      constexpr const Loops* kLoops = first_offer<Loops, Kind, kFamily, kKeys.each[kBegin]>();
      if constexpr (!kIsNull<kLoops>) list(Row{kKeys.each[kBegin], kLoops});
    }
  }
  static constexpr int32_t count_rows() {
    int32_t count = 0;
    list_offers<0, kKeyCount>([&](Row /*row*/) { ++count; });
    return count;
  }
  template <int32_t kCount>
  struct Rows {
    Row each[kCount] = {};
    constexpr Rows() {
      Row* next = each;
      list_offers<0, kKeyCount>([&](Row row) { *next++ = row; });
    }
  };

  static Offer<Loops> select(const Kind& kind) {
    static constexpr Rows<count_rows()> kRows;
    for (const Row& row : kRows.each) {
      if (row.key == key_bits(kind)) return {row.loops};
    }
    return {};
  }

 public:
  // Null if the subset needs none of the family.
  static constexpr Offer<Loops> (*select_function())(const Kind&) {
    if constexpr (count_rows() == 0) {
      return nullptr;
    } else {
      return select;
    }
  }
};

template <Subset kSubset, auto kFamily>
struct Keyed;
template <Subset kSubset, class Loops, class Kind, Family<Loops, Kind> kFamily>
struct Keyed<kSubset, kFamily> : KeyedFamily<kSubset, Loops, Kind, kFamily> {};

// ---- The families that select by a layer's sizes. The optimiser drops what a request whose fields
// are constants can't reach. ----

template <auto kFamily, const Backend* kTable = kBuiltIn, class Kind>
TARN_INLINE auto walk_chain(const Kind& kind) {
  decltype((kTable->*kFamily)(kind)) offer;
  if constexpr (!kIsNull<kTable->*kFamily>) {
    constexpr auto kSelect = kTable->*kFamily;
    offer = kSelect(kind);
  }
  if constexpr (!kIsNull<kTable->fallback>) {
    if (offer.loops == nullptr) return walk_chain<kFamily, kTableOf<kTable->fallback>>(kind);
  }
  return offer;
}

template <bool kOnlyInt8>
[[gnu::flatten]] Offer<MatmulLoops> select_matmul(const MatmulKind& asked) {
  if (kOnlyInt8 && asked.element != Lane::kI8) return {};
  // The fields that are left out are only set ahead of time.
  const MatmulKind kind{kOnlyInt8 ? Lane::kI8 : asked.element,
                        asked.pixels,
                        asked.depth,
                        asked.channels,
                        asked.may_pack,
                        asked.may_fold_bias,
                        !kOnlyInt8 && asked.int16_weights,
                        !kOnlyInt8 && asked.int16_outputs};
  return walk_chain<&Backend::matmul>(kind);
}

template <bool kOnlyInt8>
[[gnu::flatten]] Offer<DepthwiseLoop> select_depthwise(const DepthwiseKind& asked) {
  if (kOnlyInt8 && asked.element != Lane::kI8) return {};
  DepthwiseKind kind = asked;
  if (kOnlyInt8) kind.element = Lane::kI8;
  return walk_chain<&Backend::depthwise>(kind);
}

// ---- The back end. ----

// With no micro-kernels: only the figures that a plan follows from.
inline constexpr Backend kBare = subset_of(*kBuiltIn, nullptr, nullptr, nullptr);

template <Subset kSubset>
constexpr Backend make_backend() {
  Backend backend = kBare;
  backend.fold = Keyed<kSubset, &Backend::fold>::select_function();
  backend.map = Keyed<kSubset, &Backend::map>::select_function();
  backend.search = Keyed<kSubset, &Backend::search>::select_function();
  backend.binary = Keyed<kSubset, &Backend::binary>::select_function();
  backend.unary = Keyed<kSubset, &Backend::unary>::select_function();
  backend.signal = Keyed<kSubset, &Backend::signal>::select_function();
  constexpr bool kOnlyInt8 = is_for_int8_operator(kSubset);
  if constexpr (kNeeded<kSubset>.has(Need::kMatmul)) backend.matmul = select_matmul<kOnlyInt8>;
  if constexpr (kNeeded<kSubset>.has(Need::kDepthwise))
    backend.depthwise = select_depthwise<kOnlyInt8>;
  return backend;
}

template <Subset kSubset>
inline constexpr Backend kFor = make_backend<kSubset>();

}  // namespace tarn::operator_backend
