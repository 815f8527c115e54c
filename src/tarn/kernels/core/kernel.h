// The interface that every kernel has, so that the planner and the executor treat them all alike.
//
// A kernel is given three things that the compiler prepared: its parameters, which are plain
// numbers; the micro-kernels that were selected for it; and perhaps tables.
#pragma once

#include "tarn/base/basics.h"
#include "tarn/base/options.h"
#include "tarn/base/status.h"
#include "tarn/base/trimming.h"
#include "tarn/kernels/core/region.h"

namespace tarn {

// A kernel that computes regions reads up to this many views, and writes one. Kernels with more
// operands take addresses instead: see Layout::operand_bytes.
constexpr int32_t kMaxInputViews = 3;

constexpr int32_t kMaxMicroKernels = 4;

// One call's share of the work: a region of the output, and the part of the reduction extent to
// take now. The parts of one region come in order. The first starts the accumulators and the last
// turns them into results. In between they wait in Operands::accumulators.
struct Work {
  Region region;
  Range reduction;
};

struct Operands {
  View inputs[kMaxInputViews];
  View output;
  const void* const* micro_kernels = nullptr;  // The kernel's part of the dispatch table.
  const uint8_t* constants = nullptr;          // Parameters hold offsets from here.
  const uint8_t* tables = nullptr;             // What the step's TableFiller wrote.
  uint8_t* scratch = nullptr;                  // Aligned to 8 bytes.
  uint8_t* accumulators = nullptr;             // Layout::accumulator_bytes for each output.
  const Callbacks* callbacks = nullptr;

  // For a kernel with one micro-kernel.
  template <class MicroKernel>
  const MicroKernel& micro_kernel() const {
    return *static_cast<const MicroKernel*>(micro_kernels[0]);
  }

  // For a kernel with several, which it lists as a struct of pointers.
  template <class MicroKernels>
  MicroKernels all_micro_kernels() const {
    return load<MicroKernels>(reinterpret_cast<const uint8_t*>(micro_kernels));
  }
};

// How a kernel sees its tensors, and in which ways its work can be divided.
struct Layout {
  // A layout is made for every band of rows. With `= default`, compilers would call memset.
  Layout() {}  // NOLINT(modernize-use-equals-default)

  Work whole() const { return {output.whole(), {0, reduction_extent}}; }

  TARN_INLINE bool takes_addresses() const { return kHasState && operand_bytes != nullptr; }

  Extent inputs[kMaxInputViews];
  Extent output;
  int32_t reduction_extent = 1;   // How many inputs go into each output, if that can be split.
  int32_t accumulator_bytes = 0;  // For each output, if it is split.
  int32_t scratch_bytes = 0;      // Its contents need not last between calls.
  int32_t table_bytes = 0;        // Per-channel tables or repacked weights.
  int16_t input_count = 1;
  // The kernel writes to this many of its last inputs, which is how state changes. It must not be
  // divisible, and runs even if its outputs are empty.
  int16_t updated_count = 0;
  // Set by a kernel that takes any number of whole tensors: the size of each input, then of each
  // output. It gets no views. Their addresses are at the start of its scratch, in the same order.
  const int32_t* operand_bytes = nullptr;
  bool divisible = true;           // If not, only the whole output can be asked for.
  bool whole_channels = false;     // Splitting the channels would repeat all the work.
  bool elementwise = false;        // The output may replace an input of the same extent.
  bool has_weights = false;        // The inputs after the first are weights, and perhaps a bias.
  bool prefers_row_pairs = false;  // An odd row costs as much as two.
  bool rounds_by_region = false;   // The order in which it adds floats depends on the region.
};

// The scratch that each of those addresses takes, on every machine.
constexpr int32_t kAddressBytes = 8;

// Each function takes the kernel's own struct of parameters. That struct becomes part of a program,
// which is the same bytes on every machine, so it holds no address and no implicit padding.
struct Kernel {
  Layout (*layout)(const void* params);
  // The part of an input that `work` reads. Its bounds never fall as those of `work` rise.
  // Null for a kernel that is never divisible, or has no input.
  Region (*footprint)(const void* params, int32_t input, const Work& work);
  // Fails only on values that arrive at run time.
  Status (*run)(const void* params, const Operands& operands, const Work& work);

  // Only fused groups and tiles ask for footprints, so other builds don't link them.
  constexpr Kernel(decltype(layout) layout_of, decltype(footprint) footprint_of,
                   decltype(run) run_work)
      : layout(layout_of),
        footprint(TARN_STREAMING || TARN_FAST_MEMORY ? footprint_of : nullptr),
        run(run_work) {}
};

// For a kernel whose outputs each read the input element at their own coordinates.
inline Region elementwise_footprint(const void* /*params*/, int32_t /*input*/, const Work& work) {
  return work.region;
}

// What a TableFiller works from.
struct TableSources {
  const void* params;
  const void* micro_kernel;  // The filler's own, if it has one.
  const uint8_t* constants;
  const uint8_t* weights;  // The step's second input, whole, if that is a constant.
};

// Writes a kernel's tables. It is apart from the kernel so that firmware whose tables were filled
// ahead of time doesn't link it.
struct TableFiller {
  void (*fill)(const TableSources& sources, uint8_t* tables);
};

inline constexpr Status kCancelled{Code::kCancelled, "the inference was cancelled"};

}  // namespace tarn
