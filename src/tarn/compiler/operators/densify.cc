// DENSIFY. A compiled program has the dense constant, and a loaded one makes it in each inference.
#include "tarn/kernels/movement/densify.h"

#include "tarn/compiler/operators/list.h"

namespace tarn::ops {
namespace {

using Level = DensifyParams::Level;

// A list is a union: a field for its type, and then one for a table that has the values.
bool read_list(const Operation& op, const Table& level, int32_t type_field,
               DensifyParams::List* list, uint8_t* bytes) {
  enum : uint8_t { kInt32 = 1, kUint16, kUint8 };
  const auto type = level.scalar<uint8_t>(type_field);
  const Table table = level.table(type_field + 1);
  const auto read = [&](auto values) {
    *bytes = sizeof values[0];
    *list = {values.size == 0 ? 0 : op.offset_for_tables(values.data), values.size};
    return true;
  };
  if (type == kInt32) return read(table.vector<int32_t>(0));
  if (type == kUint16) return read(table.vector<uint16_t>(0));
  return type == kUint8 && read(table.vector<uint8_t>(0));
}

// The levels come in the file's order. Those past the rank are the axes of a block.
bool read_levels(const Operation& op, const SparseTensor& sparse, DensifyParams& p) {
  enum : int32_t { kFormat, kDenseSize, kStartsType, kCoordinatesType = 4 };
  const int32_t rank = sparse.shape.rank;
  const int32_t count = sparse.order.size;
  if (rank == 0 || count != rank + sparse.blocked_axes.size || sparse.levels.size() != count)
    return false;
  p.level_count = static_cast<uint8_t>(count);
  Shape blocks = sparse.shape;  // How many there are along each axis.
  int32_t seen = 0;
  for (int32_t i = 0; i < count; ++i) {
    const int32_t dim = sparse.order[i];
    if (dim < 0 || dim >= count || (seen >> dim & 1) != 0) return false;
    seen |= 1 << dim;
    if (dim < rank) continue;
    const int32_t axis = sparse.blocked_axes[dim - rank];
    const auto size = sparse.levels[i].scalar<int32_t>(kDenseSize);
    if (axis < 0 || axis >= rank || size < 1 || blocks[axis] != sparse.shape[axis] ||
        blocks[axis] % size != 0)
      return false;
    blocks.dims[axis] /= size;
    p.levels[i] = {size, stride_of(sparse.shape, axis), {}, {}};
  }
  for (int32_t i = 0; i < count; ++i) {
    Level& level = p.levels[i];
    const int32_t axis = sparse.order[i];
    if (axis < rank)
      level = {
          blocks[axis], sparse.shape[axis] / blocks[axis] * stride_of(sparse.shape, axis), {}, {}};
    const Table stored = sparse.levels[i];
    if (stored.scalar<uint8_t>(kFormat) != 0 &&
        !(read_list(op, stored, kStartsType, &level.starts, &level.start_bytes) &&
          read_list(op, stored, kCoordinatesType, &level.coordinates, &level.coordinate_bytes))) {
      return false;
    }
  }
  return true;
}

void keep(Operation& op, const uint8_t* constants, DensifyParams::List& list, int32_t bytes_each) {
  if (list.count != 0)
    list.offset = op.keep_constant(constants + list.offset, list.count * bytes_each);
}

}  // namespace

Status densify(Operation& op) {
  SparseTensor sparse;
  TARN_TRY(as_status(op.graph.model().read_sparse_tensor(op.stored.inputs[0], &sparse, op.why)));
  if (sparse.order.size > kMaxRank || sparse.packing == Packing::kInt4) {
    return op.fail(Code::kUnsupported,
                   "sparse int4, and sparsity of more than % levels, are not supported", kMaxRank);
  }
  const uint8_t* const constants = op.model - op.offset_for_tables(op.model);
  DensifyParams p;
  p.count = sparse.shape.count();
  p.value_bytes = static_cast<uint8_t>(stored_bytes(1, sparse.type, sparse.packing));
  p.values.count = sparse.values.size / p.value_bytes;
  if (p.values.count != 0) p.values.offset = op.offset_for_tables(sparse.values.data);
  if (p.count == 0 || !read_levels(op, sparse, p) || !tarn::densify(p, constants, nullptr)) {
    return op.fail(Code::kInvalidModel,
                   "the sparsity of '%' is damaged, or contradicts its shape %", sparse.name,
                   sparse.shape);
  }

  Tensor dense;
  static_cast<StoredTensor&>(dense) = sparse;
  AheadOfTime* const host = op.graph.ahead_of_time();
  if (uint8_t* const room =
          host != nullptr ? host->room_for_constant(p.count * p.value_bytes) : nullptr) {
    tarn::densify(p, constants, room);
    op.set_constant(&dense, room);
    op.chooser.set_method("expanded when compiled");
  } else {
    keep(op, constants, p.values, p.value_bytes);
    for (Level& level : p.levels) {
      keep(op, constants, level.starts, level.start_bytes);
      keep(op, constants, level.coordinates, level.coordinate_bytes);
    }
    p.widens = sparse.packing == Packing::kFloat16;
    op.emit<DensifyParams>(kDensifyKernel) = p;
    op.keep_params_bytes(offsetof(DensifyParams, levels) + p.level_count * sizeof(Level));
    TARN_TRY(op.finish_step(&dense));
    op.chooser.set_method("expanded in the arena");
  }
  return as_status(op.graph.pass(dense, op.stored.outputs[0], op.why));
}

}  // namespace tarn::ops
