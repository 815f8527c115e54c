// A back end is a list of offers. What it leaves out or declines goes to its fallback.
#pragma once

#include "tarn/backend.h"
#include "tarn/backends/linked.h"
#include "tarn/base/status.h"

namespace tarn {

// Loops with static storage, or the reason why there are none.
template <class Loops>
struct Offer {
  const Loops* loops = nullptr;
  const char* reason = "it has no loop for this operation and type";
};

struct Backend {
  const char* name;
  const Backend* fallback;
  // Of buffers in the arena, and at least 8.
  int32_t alignment;
  // How much scratch a kernel may ask for beyond its minimum, when speed or memory comes first.
  int32_t ample_scratch_bytes;
  int32_t tight_scratch_bytes;

  // Any of these may be null.
  Offer<FoldLoops> (*fold)(const FoldKind&);
  Offer<MapLoop> (*map)(const MapKind&);
  Offer<SearchLoop> (*search)(const SearchKind&);
  Offer<BinaryLoop> (*binary)(const BinaryKind&);
  Offer<MatmulLoops> (*matmul)(const MatmulKind&);
  Offer<DepthwiseLoop> (*depthwise)(const DepthwiseKind&);
};

// Picks one kernel's loops, and remembers for `tarn inspect` where they came from.
class Chooser {
 public:
  explicit Chooser(const Backend& backend) : backend_(backend) {}

  // The first offer along the chain of fallbacks, or null.
  template <class Loops, class Kind>
  const Loops* choose(Offer<Loops> (*Backend::*family)(const Kind&), const Kind& kind) {
    for (const Backend* backend = &backend_; backend != nullptr; backend = backend->fallback) {
      const Offer<Loops> offer = backend->*family ? (backend->*family)(kind) : Offer<Loops>{};
      if (offer.loops != nullptr) {
        if (source_ == nullptr) source_ = backend->name;
        return offer.loops;
      }
      if (source_ == nullptr && reason_ == nullptr) reason_ = offer.reason;
    }
    return nullptr;
  }

  // For a kernel that no back end has loops for.
  void use_generic_code() {
    source_ = "portable";
    if (backend_.fallback != nullptr) reason_ = "this kernel has no vector loop";
  }

  void set_method(const char* method) { method_ = method; }

  const char* method() const { return method_; }
  // The back end of the first loop that was chosen, which does most of the work.
  const char* source() const { return source_ == nullptr ? "" : source_; }
  // Why the preferred back end passed that loop on. Empty if it didn't.
  const char* reason() const { return reason_ == nullptr ? "" : reason_; }

 private:
  const Backend& backend_;
  const char* method_ = "";
  const char* source_ = nullptr;
  const char* reason_ = nullptr;
};

constexpr Status kNoLoop{Code::kUnsupported, "no back end in this build has a loop for this case"};

// Keys for a switch over kinds.
template <class Op>
constexpr uint32_t key_of(Op op, Lane a, Lane b) {
  return static_cast<uint32_t>(op) << 8 | static_cast<uint32_t>(a) << 4 | static_cast<uint32_t>(b);
}

// The offer for the first of `Entries` whose kKey matches. Each has static kKey and kLoops.
template <class Loops, class... Entries>
Offer<Loops> offer_from(uint32_t key) {
  struct Row {
    uint32_t key;
    const Loops* loops;
  };
  static constexpr Row kRows[] = {
      {Entries::kKey, is_linked<Loops>(Entries::kKey) ? &Entries::kLoops : nullptr}...};
  for (const Row& row : kRows) {
    if (row.key == key) return {row.loops};
  }
  return {};
}

}  // namespace tarn
