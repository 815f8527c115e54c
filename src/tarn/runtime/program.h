// A compiled model: what the compiler writes, and the runtime only reads.
//
// A program holds offsets and indices, and never an address. So it is the same bytes on every
// machine, and can be made on a host and lie in a device's flash. All that changes is in an
// Instance. Its records follow each other in one block:
//
//   Program | ports | splits | values | steps | stages | tilings | variables | each step's inputs
//   and parameters
#pragma once

#include "tarn/base/assert.h"
#include "tarn/base/model_limits.h"
#include "tarn/kernels/core/kernel.h"
#include "tarn/kernels/movement/constants.h"

namespace tarn {

// Of a value, a step or a stage. The planner keeps several for each, so small models feel the size.
using Index = int16_t;
static_assert(2 * kMaxSteps <= INT16_MAX, "the planner has two buffers for each value");

// The memories that an offset can count from.
enum class Space : uint8_t {
  kArena,       // What it holds lasts only for one inference.
  kPersistent,  // It outlives an inference.
  kConstant,    // Weights, and tables that were filled ahead of time. It is never written.
  kBound,       // The caller's own buffers. The offset is the index of a port.
  kBank,        // kBank + i is fast bank i.
};

constexpr Space bank_space(int32_t bank) {
  return static_cast<Space>(static_cast<int32_t>(Space::kBank) + bank);
}

// Where a tensor lies that is an input of the model, or that steps compute.
struct Value {
  int32_t offset = 0;
  uint16_t line_buffer_rows = 0;  // 0 if it is held whole.
  Space space = Space::kArena;
  uint8_t element_bytes = 0;

  bool is_variable() const { return kHasState && space == Space::kPersistent; }
  // A line buffer that lasts from one inference to the next: see kernels/sequence/variables.h.
  bool is_ring() const { return kHasState && line_buffer_rows != 0 && space == Space::kPersistent; }
};

// A piece of state: one of the model's variables, or what an operator remembers. Any bytes are safe
// to have in it, since a caller can restore any.
struct Variable {
  static constexpr int32_t kUnused = INT32_MIN;

  uint32_t key[2] = {};  // Names it in saved state, whatever the plan.
  int32_t bytes = 0;
  // Its value has this many. Any beyond `bytes` come first, and hold history that is about to go.
  int32_t room_bytes = 0;
  // Where its contents after a load are among the constants, or else ~(the byte that fills it).
  int32_t initial = kUnused;
  Index value = 0;
  Type type = Type::kUint8;
  Packing packing = Packing::kNone;  // Of those contents.
};

// What a step reads or the model gives: a constant, one of the values, or a view of a value. A view
// is a slice that lies in one piece, and is read where it is. Its reader knows its size.
class Source {
 public:
  constexpr Source() = default;
  static constexpr Source value(int32_t index) { return Source(index & kIndexMask); }
  static constexpr Source constant(int32_t offset) { return Source(~offset); }

  constexpr bool is_value() const { return code_ >= 0; }
  constexpr bool is_view() const { return kHasViews && code_ > kIndexMask; }
  // Of the value. Negative for a constant, which therefore comes before every value.
  constexpr int32_t index() const { return is_view() ? code_ & kIndexMask : code_; }
  constexpr int32_t constant_offset() const { return ~code_; }
  // In bytes, for a view or a whole value.
  constexpr int32_t view_offset() const {
    return kHasViews ? code_ >> (kIndexBits + kShiftBits) << (code_ >> kIndexBits & kMaxShift) : 0;
  }

  // Makes it the view that starts this much further on. False if that offset can't be stored.
  constexpr bool skip(int32_t bytes) {
    const int32_t offset = view_offset() + bytes;
    int32_t shift = offset == 0 ? 1 : 0;  // So that it differs from the whole value.
    while (offset >> shift > kMaxDigits) ++shift;
    if (shift > kMaxShift || offset >> shift << shift != offset) return false;
    code_ = index() | shift << kIndexBits | offset >> shift << (kIndexBits + kShiftBits);
    return true;
  }

  // The same part of another value.
  constexpr Source moved_to(int32_t value) const { return Source((code_ & ~kIndexMask) | value); }

 private:
  // From the lowest bit: the index, then the offset as a shift and its digits.
  static constexpr int32_t kIndexBits = 14;
  static constexpr int32_t kShiftBits = 3;
  static constexpr int32_t kIndexMask = (1 << kIndexBits) - 1;
  static constexpr int32_t kMaxShift = (1 << kShiftBits) - 1;
  static constexpr int32_t kMaxDigits = INT32_MAX >> (kIndexBits + kShiftBits);
  static_assert(kMaxSteps <= kIndexMask);

  constexpr explicit Source(int32_t code) : code_(code) {}
  int32_t code_ = -1;
};

// An index into the dispatch table. The entry there is followed by its micro-kernels.
using DispatchId = uint16_t;
constexpr DispatchId kNoDispatchId = UINT16_MAX;

// One use of a kernel.
struct Step {
  int32_t params = 0;  // From the Program. The Sources of its inputs come just before.
  int32_t scratch = 0;
  int32_t tables = 0;
  DispatchId kernel = kNoDispatchId;
  DispatchId table_filler = kNoDispatchId;  // None if it has no tables, or they are constants.
  Index operator_index = -1;                // -1 for feeding rows.
  Index first_output = 0;                   // Its outputs are consecutive values.
  uint8_t input_count = 0;
  uint8_t output_count = 0;
  uint8_t input_bytes[kMaxInputViews] = {};  // Of one element.
  uint8_t band_rows = 1;                     // That it computes at a time, in a fused group.
  Space scratch_space = Space::kArena;
  Space tables_space = Space::kArena;
};

enum class StageKind : uint8_t {
  kLayer,        // One step computes its whole output.
  kRows,         // A fused group: its steps take turns on bands of rows.
  kTiles,        // One step goes through fast memory.
  kSplit,        // Workers share one step's whole output. They may share rows and tiles too.
  kAppend,       // One step writes to a variable: see append.h.
  kJump,         // The inference goes on at `target`. `first_step` is where the jump came from.
  kJumpIfFalse,  // The same, unless the first byte of `condition` is true.
};

// An inference takes the stages in order, and ends after the last.
struct Stage {
  static constexpr int32_t kNone = -1;

  StageKind kind = StageKind::kLayer;
  uint8_t step_count = 0;
  union {
    Index first_step = 0;
    Index condition;  // A value.
  };
  union {
    // If a group's last step takes its input's rows as they arrive: where that step's accumulators
    // are, in its scratch space.
    int32_t accumulators = kNone;
    int32_t target;  // A stage, or the stage count to end the inference.
  };
};

// One of the model's inputs or outputs.
struct Port {
  static constexpr int32_t kNoName = -1;

  Source source;
  int32_t name;  // Among the constants.
  Quantization quantization;
  int32_t dims[kMaxRank];
  uint8_t rank;
  Type type;
  uint8_t free_axes;
  uint8_t unused;

  Shape shape() const {
    Shape shape;
    shape.rank = rank;
    memcpy(shape.dims, dims, sizeof dims);
    return shape;
  }
  int32_t bytes() const {
    int32_t bytes = size_of(type);
    for (int32_t axis = 0; axis < rank; ++axis) bytes *= dims[axis];
    return bytes;
  }
};

// An operand's room in fast memory: a line buffer that its tiles pass through.
struct Staging {
  int32_t offset = 0;
  int32_t row_stride = 0;
  int32_t rows = 0;  // 0 if the operand is used where it lies.
};

struct Tiling {
  static constexpr int32_t kOutput = kMaxInputViews;

  Extent tile;  // Empty if the step isn't tiled.
  int32_t reduction_extent = 0;
  Staging operands[kMaxInputViews + 1];
  uint32_t accumulators : 31;  // Their offset in the bank.
  uint32_t overlapped : 1;     // There is room to copy the next tile while this one is computed.

  constexpr Tiling() : accumulators(0), overlapped(0) {}
};

// How workers share each piece of a step's work: its whole output, a band of rows or a tile.
struct Split {
  enum class Axis : uint8_t { kRows, kColumns, kChannels };

  // The first part has the step's own scratch. The others' lie one after another from here.
  int32_t scratch = 0;
  Space scratch_space = Space::kArena;
  uint8_t parts = 1;
  Axis axis = Axis::kRows;
  uint8_t multiple = 1;  // Of the size of each part but the last.

  static constexpr int32_t scratch_stride(int32_t bytes) { return (bytes + 15) & ~15; }
};

struct alignas(8) Program {
  // From the Program.
  int32_t values_offset = 0;
  int32_t steps_offset = 0;
  int32_t stages_offset = 0;
  int32_t tilings_offset = 0;  // There is one for each step, or else this is 0.
  // In the persistent space. 0: there are none.
  int32_t fast_memory_offset = 0;
  int32_t calls_offset = 0;
  int32_t variables_offset = 0;  // From the Program.

  Index input_count = 0;
  Index output_count = 0;
  Index value_count = 0;
  Index step_count = 0;
  Index stage_count = 0;
  Index variable_count = 0;
  // An inference takes this many stages. Any after them work out variables' initial values.
  Index inference_stage_count = 0;
  uint8_t staging_bank = 0;  // The one that tiles go through.
  bool row_fed = false;      // The caller gives the first input through a callback.
  bool binds_inputs = false;
  bool binds_outputs = false;
  // Whether every step's tables last. If not, those outside the persistent space are filled
  // whenever their stage begins.
  bool keeps_tables = false;
  // The first step asks for a row-fed input's rows as they are needed. Without one, an inference
  // begins by asking for them all.
  bool has_feed_step = false;

  const uint8_t* at(int32_t offset) const {
    return reinterpret_cast<const uint8_t*>(this) + offset;
  }

  // The inputs, then the outputs.
  Span<const Port> ports() const { return list<Port>(sizeof(Program), input_count + output_count); }
  int32_t splits_offset() const { return (kBytes<Program> + ports().size * kBytes<Port> + 7) & ~7; }
  // There is one for each step, or else none, and the values come straight after the ports.
  Span<const Split> splits() const {
    return list<Split>(splits_offset(), values_offset == splits_offset() ? 0 : step_count);
  }
  Span<const Value> values() const { return list<Value>(values_offset, value_count); }
  Span<const Step> steps() const { return list<Step>(steps_offset, step_count); }
  Span<const Stage> stages() const { return list<Stage>(stages_offset, stage_count); }
  Span<const Tiling> tilings() const { return list<Tiling>(tilings_offset, step_count); }
  Span<const Variable> variables() const {
    return list<Variable>(variables_offset, kHasState ? variable_count : 0);
  }
  Span<const Source> inputs(const Step& step) const {
    return list<Source>(step.params - step.input_count * kBytes<Source>, step.input_count);
  }

  Range inference_stages() const {
    return {0, kHasSubgraphs ? inference_stage_count : stage_count};
  }
  Range initial_stages() const { return {inference_stages().end, stage_count}; }

  // That its splits call for. 1 if no step is split.
  int32_t worker_count() const {
    int32_t count = 1;
    for (const Split& split : splits()) count = max<int32_t>(count, split.parts);
    return count;
  }

  bool has_fast_memory() const { return TARN_FAST_MEMORY && fast_memory_offset != 0; }
  bool has_tilings() const { return TARN_FAST_MEMORY && tilings_offset != 0; }
  bool is_fed(int32_t port) const { return row_fed && port == 0; }
  bool is_bound(int32_t port) const {
    return port >= input_count ? binds_outputs : binds_inputs && !is_fed(port);
  }

 private:
  template <class T>
  Span<const T> list(int32_t offset, int32_t count) const {
    return {reinterpret_cast<const T*>(at(offset)), count};
  }
};

}  // namespace tarn
