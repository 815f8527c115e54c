// The host's side of compiling ahead of time: it collects the constants that an inference reads,
// and remembers what each selected micro-kernel was asked for.
#pragma once

#include <map>

#include "aot/flash_budget.h"
#include "aot/image.h"
#include "tarn/compiler/ahead_of_time.h"

namespace tarn::aot {

class Collector final : public AheadOfTime {
 public:
  // The compiler is to read `model()`, which is a copy. Constants are kept at multiples of
  // `alignment`, in up to `room` bytes. Those that the compiler works out get `derived_room`.
  Collector(const void* model, size_t model_bytes, size_t room, int32_t alignment,
            size_t derived_room, FlashBudget& budget);

  const uint8_t* model() const { return memory_.data() + room_; }

  // If it is more than the room, the constants are incomplete.
  size_t kept_bytes() const { return kept_bytes_; }
  std::vector<uint8_t> kept() const { return {memory_.begin(), memory_.begin() + kept_bytes_}; }

  // Likewise, if it is more than their room, the compiler went without some.
  size_t derived_bytes() const { return derived_bytes_; }

  DispatchEntry describe(const void* entry) const;

  void forget_constants() override;
  int32_t keep(const uint8_t* data, int32_t bytes) override;
  uint8_t* room_for_constant(int32_t bytes) override;
  bool grants(const FlashRequest& request) override { return budget_.grants(request); }

  // clang-format off
  void selected(const FoldLoops* k, const Backend& b, const FoldKind& kind) override { note(k, b, kind); }
  void selected(const MapLoop* k, const Backend& b, const MapKind& kind) override { note(k, b, kind); }
  void selected(const SearchLoop* k, const Backend& b, const SearchKind& kind) override { note(k, b, kind); }
  void selected(const BinaryLoop* k, const Backend& b, const BinaryKind& kind) override { note(k, b, kind); }
  void selected(const MatmulLoops* k, const Backend& b, const MatmulKind& kind) override { note(k, b, kind); }
  void selected(const DepthwiseLoop* k, const Backend& b, const DepthwiseKind& kind) override { note(k, b, kind); }
  void selected(const UnaryLoops* k, const Backend& b, const UnaryKind& kind) override { note(k, b, kind); }
  void selected(const SignalLoops* k, const Backend& b, const SignalKind& kind) override { note(k, b, kind); }
  // clang-format on

 private:
  // Any request that gave a micro-kernel will give it again, so the first is enough.
  void note(const void* micro_kernel, const Backend& backend, const Meaning& request) {
    micro_kernels_.emplace(micro_kernel, DispatchEntry{request, &backend});
  }

  size_t room_;
  int32_t alignment_;
  size_t derived_room_;
  FlashBudget& budget_;
  std::vector<uint8_t> memory_;  // The kept constants, the model, then the derived constants.
  size_t derived_bytes_ = 0;
  size_t kept_bytes_ = 0;
  std::map<std::pair<const uint8_t*, int32_t>, int32_t> offsets_;
  std::map<const void*, DispatchEntry> micro_kernels_;
};

}  // namespace tarn::aot
