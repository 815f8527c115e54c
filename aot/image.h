// A model that was compiled ahead of time, as the host holds it.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "tarn/api/compiled_model.h"
#include "tarn/backends/backend_table.h"

namespace tarn::aot {

// A kernel's place in TARN_EACH_KERNEL.
struct KernelNumber {
  int32_t number;
};

// What a dispatch entry is, in terms that mean the same in another build. It is nothing for a null
// entry, and for a custom operator.
using Meaning = std::variant<std::monostate, KernelNumber, FoldKind, MapKind, SearchKind,
                             BinaryKind, MatmulKind, DepthwiseKind, UnaryKind, SignalKind>;

struct DispatchEntry {
  Meaning meaning;
  const Backend* backend = nullptr;  // That a micro-kernel comes from.
};

// The name and the header of a kernel.
struct KernelName {
  const char* name;
  const char* header;
};
KernelName name_of(KernelNumber kernel);
// Negative for an address that is no kernel's.
KernelNumber number_of(const void* kernel);

struct Image {
  std::vector<uint8_t> program;
  std::vector<uint8_t> constants;  // They are best placed at a multiple of `constant_alignment`.
  int32_t constant_alignment = 8;
  std::vector<DispatchEntry> dispatch;
  std::vector<const void*> host_dispatch;  // The same entries, as addresses in this process.
  MemoryNeeds needs;

  const Program& header() const { return *reinterpret_cast<const Program*>(program.data()); }
  size_t flash_bytes() const { return program.size() + constants.size(); }
  bool has_stage(StageKind kind) const;

  // For running it in this process. It lasts as long as the image.
  CompiledModel on_host() const;
};

}  // namespace tarn::aot
