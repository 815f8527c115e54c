// What Interpreter::load and load_using share.
#pragma once

#include "tarn/compiler/compiler.h"
#include "tarn/interpreter.h"
#include "tarn/runtime/rows.h"

namespace tarn {

inline constexpr Schedules kUntiledSchedules{TARN_STREAMING ? run_rows : nullptr};

// Inlined, because firmware calls only one of the two, and loading is what needs most stack.
TARN_INLINE Status Interpreter::compile_and_load(const Repertoire& repertoire, Memory model,
                                                 Memory arena, const Options& options) {
  TARN_TRY(unload());
  memories_[0] = model;
  memories_[1] = arena;
  memories_[2] = {};
  TARN_TRY(check_memories(options));
  Text log(message_, sizeof message_);
  Compiler compiler(arena, options, repertoire, log);
  busy_ = true;
  const Status status = compiler.compile(model.data, model.bytes, arena.bytes);
  busy_ = false;
  if (status.ok() || status.code() == Code::kArenaTooSmall) {
    arena_bytes_ = compiler.report().arena_bytes;
  }
  TARN_TRY(status);

  memories_[1].bytes = arena_bytes_;
  Instance& instance = compiler.instance();
  if (kHasSchedules && (!TARN_WORKERS || instance.schedules == nullptr)) {
    instance.schedules = instance.program->has_tilings() ? &repertoire.features->tiler->schedules
                                                         : &kUntiledSchedules;
  }
  instance.arena = instance.persistent(compiler.arena_offset());
  instance.unbind_all();
  for (const Step& step : instance.program->steps()) {
    if (step.tables_space == Space::kPersistent) fill_tables(instance, step);
  }
  return start(instance);
}

}  // namespace tarn
