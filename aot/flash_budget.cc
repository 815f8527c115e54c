#include "aot/flash_budget.h"

#include <algorithm>
#include <set>
#include <vector>

namespace tarn::aot {

bool FlashBudget::grants(const FlashRequest& request) {
  if (request.bytes <= 0) return true;
  return entries_.try_emplace({request.operator_index, request.use}, Entry{request})
      .first->second.is_granted;
}

bool FlashBudget::allot(int64_t bytes, bool may_add_kernels) {
  // Each constant starts at an aligned offset.
  constexpr int64_t kMaxPadding = 64;
  std::vector<Entry*> wanted;
  for (auto& [key, entry] : entries_) {
    if (may_add_kernels || key.second != FlashRequest::Use::kWinograd) wanted.push_back(&entry);
  }
  const auto worth = [](const Entry* entry) {
    return static_cast<double>(entry->request.cycles) / static_cast<double>(entry->request.bytes);
  };
  std::stable_sort(wanted.begin(), wanted.end(),
                   [&](const Entry* a, const Entry* b) { return worth(a) > worth(b); });
  bool chose_any = false;
  for (Entry* const entry : wanted) {
    if (entry->request.bytes + kMaxPadding > bytes) continue;
    bytes -= entry->request.bytes + kMaxPadding;
    entry->is_granted = chose_any = true;
  }
  return chose_any;
}

int64_t most_code_bytes(const Image& image) {
  constexpr int64_t kRuntimeBytes = 24 << 10;
  constexpr int64_t kBytesForEachEntry = 5 << 10;
  const std::set<const void*> entries(image.host_dispatch.begin(), image.host_dispatch.end());
  return kRuntimeBytes + static_cast<int64_t>(entries.size()) * kBytesForEachEntry;
}

}  // namespace tarn::aot
