#include "tarn/kernels/movement/densify.h"

namespace tarn {
namespace {

int64_t entry_of(const uint8_t* list, int32_t bytes, int32_t index) {
  if (bytes == 1) return list[index];
  return bytes == 2 ? load<uint16_t>(list, index) : load<uint32_t>(list, index);
}

// How far the walk is in one level. Nodes are numbered through the whole level.
struct Cursor {
  int32_t node = 0;
  int32_t end = 0;
  int32_t coordinate = -1;
  int32_t parent_place = 0;  // In the output.
};

// Moves a level on to the children of the node `parent`, which follow those of the one before.
bool enter(const DensifyParams::Level& level, const uint8_t* constants, int32_t parent,
           int32_t place, Cursor& cursor) {
  int64_t end = int64_t{cursor.node} + level.size;
  if (level.start_bytes != 0) {
    const uint8_t* const starts = constants + level.starts.offset;
    if (parent + 1 >= level.starts.count ||
        entry_of(starts, level.start_bytes, parent) != cursor.node)
      return false;
    end = entry_of(starts, level.start_bytes, parent + 1);
    if (end < cursor.node || end > level.coordinates.count) return false;
  }
  cursor = {cursor.node, static_cast<int32_t>(end), -1, place};
  return true;
}

Layout layout(const void* params) {
  Layout layout;
  layout.input_count = 0;
  layout.output = {1, 1, static_cast<const DensifyParams*>(params)->count};
  layout.divisible = false;
  return layout;
}

Status run(const void* params, const Operands& operands, const Work& /*whole*/) {
  densify(*static_cast<const DensifyParams*>(params), operands.constants, operands.output.data);
  return {};
}

}  // namespace

// Coordinates must rise, so no level has more nodes than the output has elements.
bool densify(const DensifyParams& p, const uint8_t* constants, uint8_t* out) {
  const int32_t out_bytes = p.widens ? kBytes<float> : p.value_bytes;
  if (out != nullptr) memset(out, 0, p.count * out_bytes);
  const uint8_t* const values = constants + p.values.offset;
  Cursor cursors[kMaxRank];
  if (!enter(p.levels[0], constants, 0, 0, cursors[0])) return false;
  for (int32_t depth = 0; depth >= 0;) {
    const DensifyParams::Level& level = p.levels[depth];
    Cursor& cursor = cursors[depth];
    if (cursor.node == cursor.end) {
      --depth;
      continue;
    }
    const int32_t node = cursor.node++;
    const int64_t coordinate =
        level.start_bytes == 0
            ? cursor.coordinate + 1
            : entry_of(constants + level.coordinates.offset, level.coordinate_bytes, node);
    if (coordinate <= cursor.coordinate || coordinate >= level.size) return false;
    cursor.coordinate = static_cast<int32_t>(coordinate);
    const int32_t place = cursor.parent_place + cursor.coordinate * level.stride;
    if (depth + 1 < p.level_count) {
      ++depth;
      if (!enter(p.levels[depth], constants, node, place, cursors[depth])) return false;
    } else if (node >= p.values.count) {
      return false;
    } else if (out != nullptr && p.widens) {
      unpack_float16(values, {node, node + 1}, out + place * out_bytes);
    } else if (out != nullptr) {
      memcpy(out + place * out_bytes, values + node * out_bytes, out_bytes);
    }
  }
  return true;
}

constexpr Kernel kDensifyKernel{layout, nullptr, run};

}  // namespace tarn
