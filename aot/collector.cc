#include "aot/collector.h"

#include <algorithm>

namespace tarn::aot {

Collector::Collector(const void* model, size_t model_bytes, size_t room, int32_t alignment,
                     size_t derived_room, FlashBudget& budget)
    : room_(room),
      alignment_(alignment),
      derived_room_(derived_room),
      budget_(budget),
      memory_(room + model_bytes + derived_room) {
  std::copy_n(static_cast<const uint8_t*>(model), model_bytes, memory_.data() + room);
  constants = memory_.data();
}

void Collector::forget_constants() {
  std::fill_n(memory_.begin(), std::min(kept_bytes_, room_), 0);
  kept_bytes_ = derived_bytes_ = 0;
  offsets_.clear();
}

int32_t Collector::keep(const uint8_t* data, int32_t bytes) {
  if (bytes == 0) return 0;
  // Until the room is enough, a constant that doesn't fit is left where it is in the model.
  const auto [entry, is_new] =
      offsets_.emplace(std::pair{data, bytes}, static_cast<int32_t>(data - constants));
  if (!is_new) return entry->second;
  const size_t offset = round_up<size_t>(kept_bytes_, alignment_);
  kept_bytes_ = offset + bytes;
  if (kept_bytes_ <= room_) {
    std::copy_n(data, bytes, memory_.data() + offset);
    entry->second = static_cast<int32_t>(offset);
  }
  return entry->second;
}

uint8_t* Collector::room_for_constant(int32_t bytes) {
  derived_bytes_ += bytes;
  return derived_bytes_ > derived_room_ ? nullptr
                                        : memory_.data() + memory_.size() - derived_bytes_;
}

DispatchEntry Collector::describe(const void* entry) const {
  if (const KernelNumber kernel = number_of(entry); kernel.number >= 0) return {kernel};
  const auto found = micro_kernels_.find(entry);
  return found == micro_kernels_.end() ? DispatchEntry{} : found->second;
}

}  // namespace tarn::aot
