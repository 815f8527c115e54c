// Takes nodes through the fast bank that firmware declares.
#include "tarn/runtime/fast_memory.h"

#include <new>

#include "detail/node.h"
#include "tarn/compiler/schedule/tiles.h"
#include "tarn/runtime/tile_pipeline.h"
#include "tarn_tflm.h"

namespace tarn::tflm {
namespace {

// TFLM gives a kernel no place for options. Only Prepare reads these, and each node keeps a copy.
Options declared;

// The bank holds the scratch, and then the tiles.
struct Record : TiledNode {
  Task task;
  Tiling tiling;
  FastMemory fast;

  TileJob job() const {
    const auto bytes = static_cast<uint8_t>(task.element_bytes);
    return {task.kernel, task.params(), {bytes, 0, 0, bytes}, {true, false, false, true}};
  }
};

Status run_record(TiledNode& node, const TfLiteEvalTensor* input, const TfLiteEvalTensor* output) {
  auto& record = static_cast<Record&>(node);
  const Task& task = record.task;
  const Operands home =
      operands_of(task, task.kernel->layout(task.params()), input, output, record.fast.banks[0]);
  return run_tiled_kernel({*task.kernel, task.params(), record.tiling, home, record.fast.banks[0]},
                          record.fast, {});
}

Status plan_record(TfLiteContext* context, MakeTask make, const Request& request,
                   TiledNode** node) {
  Record record;
  record.run = run_record;
  const auto alignment = max(static_cast<int32_t>(declared.cache_line_bytes), int32_t{8});
  declare_fast_memory(declared, alignment, &record.fast);
  const int32_t bank_bytes = record.fast.bank_bytes[0];
  const int32_t scratch_limit =
      min(request.backend.ample_scratch_bytes, max_scratch_in(bank_bytes));
  TARN_TRY(make(request, scratch_limit, &record.task));

  const auto line = static_cast<int32_t>(declared.cache_line_bytes);
  const Range room{round_up(record.task.scratch_bytes(), alignment), bank_bytes};
  if (room.empty()) return {};
  record.tiling = plan_tiles_that_pay(record.job(), room, line, declared.slow_memory_cycles);
  if (record.tiling.tile.rows == 0) return {};

  void* kept = context->AllocatePersistentBuffer(context, sizeof(Record));
  if (kept == nullptr) return kArenaFull;
  *node = new (kept) Record(record);
  return {};
}

Status declare(const FastBank& bank) {
  if (bank.memory.bytes > 0 && !TARN_FAST_MEMORY) {
    return {Code::kUnsupported, "this build has no support for fast memory"};
  }
  if (bank.memory.bytes > 0 && bank.memory.data == nullptr) {
    return {Code::kInvalidArgument, "the fast bank's pointer is null"};
  }
  Options options;
  options.fast_memory[0] = bank.memory;
  options.copy_engine = bank.copy_engine;
  options.cache_line_bytes = bank.cache_line_bytes;
  options.slow_memory_cycles = bank.slow_memory_cycles;
  TARN_TRY(check_fast_memory(options));
  declared = options;
  plan_tiled_node = TARN_FAST_MEMORY && bank.memory.bytes > 0 ? plan_record : nullptr;
  return {};
}

}  // namespace

TfLiteStatus set_fast_memory(const FastBank& bank) { return report(declare(bank)); }

}  // namespace tarn::tflm
