// A back end is a table of select functions, one for each family of micro-kernels. What it leaves
// out or declines goes to its fallback.
#pragma once

#include "tarn/backend.h"
#include "tarn/backends/binary_loops.h"
#include "tarn/backends/selection.h"
#include "tarn/backends/signal_loops.h"
#include "tarn/backends/unary_loops.h"
#include "tarn/backends/weighted_loops.h"
#include "tarn/base/status.h"

namespace tarn {

struct Backend {
  const char* name;
  const Backend* fallback;
  // Of buffers in the arena, and at least 8.
  int32_t alignment;
  // How much scratch a kernel may ask for beyond its minimum, when speed or memory comes first.
  int32_t ample_scratch_bytes;
  int32_t tight_scratch_bytes;

  // The select functions. Any of them may be null.
  Offer<FoldLoops> (*fold)(const FoldKind&);
  Offer<MapLoop> (*map)(const MapKind&);
  Offer<SearchLoop> (*search)(const SearchKind&);
  Offer<BinaryLoop> (*binary)(const BinaryKind&);
  Offer<MatmulLoops> (*matmul)(const MatmulKind&);
  Offer<DepthwiseLoop> (*depthwise)(const DepthwiseKind&);
  Offer<UnaryLoops> (*unary)(const UnaryKind&) = nullptr;

  // It runs where memory is plentiful and has caches, so plans may spend RAM to save time.
  bool is_host = false;
  // At best, in int8. It says how large a layer must be to repay a second core.
  uint8_t macs_per_cycle = 1;

  Offer<SignalLoops> (*signal)(const SignalKind&) = nullptr;
};

// Is told of each micro-kernel that a Chooser picks, with the back end and the request that gave
// it. That is how a model that is compiled ahead of time comes to name its micro-kernels.
class SelectionObserver {
 public:
  virtual void selected(const FoldLoops*, const Backend&, const FoldKind&) = 0;
  virtual void selected(const MapLoop*, const Backend&, const MapKind&) = 0;
  virtual void selected(const SearchLoop*, const Backend&, const SearchKind&) = 0;
  virtual void selected(const BinaryLoop*, const Backend&, const BinaryKind&) = 0;
  virtual void selected(const MatmulLoops*, const Backend&, const MatmulKind&) = 0;
  virtual void selected(const DepthwiseLoop*, const Backend&, const DepthwiseKind&) = 0;
  virtual void selected(const UnaryLoops*, const Backend&, const UnaryKind&) = 0;
  virtual void selected(const SignalLoops*, const Backend&, const SignalKind&) = 0;

 protected:
  ~SelectionObserver() = default;
};

// Selects one kernel's micro-kernels, and remembers for `tarn inspect` where they came from.
class Chooser {
 public:
  explicit Chooser(const Backend& backend, SelectionObserver* observer = nullptr)
      : backend_(backend), observer_(observer) {}

  // The first offer along the chain of fallbacks, or null.
  template <class Loops, class Kind>
  const Loops* choose(Offer<Loops> (*Backend::*family)(const Kind&), const Kind& kind) {
    for (const Backend* backend = &backend_; backend != nullptr; backend = backend->fallback) {
      const Offer<Loops> offer = backend->*family ? (backend->*family)(kind) : Offer<Loops>{};
      if (offer.loops != nullptr) {
        if (source_ == nullptr) source_ = backend->name;
        if (TARN_AHEAD_OF_TIME && observer_ != nullptr) {
          observer_->selected(offer.loops, *backend, kind);
        }
        return offer.loops;
      }
      if (source_ == nullptr && reason_ == nullptr) reason_ = offer.reason;
    }
    return nullptr;
  }

  // For a kernel that no back end has micro-kernels for.
  void use_generic_code() {
    source_ = "portable";
    if (TARN_MESSAGES && backend_.fallback != nullptr)
      reason_ = "this kernel has no vector micro-kernel";
  }

  void set_method(const char* method) { method_ = method; }

  const char* method() const { return method_; }
  // The back end of the first micro-kernel that was chosen, which does most of the work.
  const char* source() const { return source_ == nullptr ? "" : source_; }
  // Why the preferred back end passed that micro-kernel on. Empty if it didn't.
  const char* reason() const { return reason_ == nullptr ? "" : reason_; }

 private:
  const Backend& backend_;
  SelectionObserver* observer_;
  const char* method_ = "";
  const char* source_ = nullptr;
  const char* reason_ = nullptr;
};

inline constexpr Status kNoMicroKernel{
    Code::kUnsupported, "no back end in this build has a micro-kernel for this case"};

}  // namespace tarn
