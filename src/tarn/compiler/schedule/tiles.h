// Chooses the tiles in which a step goes through fast memory.
#pragma once

#include "tarn/runtime/tile_walk.h"

namespace tarn {

// A kernel that is to go through fast memory. The operands are its inputs, then Tiling::kOutput.
struct TileJob {
  const Kernel* kernel;
  const void* params;
  uint8_t element_bytes[Tiling::kOutput + 1];
  bool slow[Tiling::kOutput + 1];  // Outside fast memory.

  Region footprint(int32_t input, const Work& work) const {
    return kernel->footprint(params, input, work);
  }
};

// The step's values must have their places.
TileJob tile_job(const Instance& instance, const Step& step);

// Scratch is the busiest memory of all, so it should be small enough to lie in a bank.
constexpr int32_t max_scratch_in(int32_t bank_bytes) { return max(bank_bytes / 8, int32_t{64}); }

// Whether the work can be divided, and has a tensor or weights outside fast memory.
bool wants_tiles(const TileJob& job);

// Chooses tiles for the bytes `room` of a bank, each of whose rows has its cache lines to itself.
// The tile stays empty if the job wants none, or if none fits.
Tiling plan_tiles(const TileJob& job, Range room, int32_t cache_line_bytes);

// Roughly what the tiles save, where a byte takes `slow_cycles` longer outside the bank. It is
// negative if they cost more than that, and 0 for an empty tile.
int64_t cycles_saved(const TileJob& job, const Tiling& tiling, uint32_t slow_cycles);

// The tiles that plan_tiles gives, with or without the weights, if they save any.
Tiling plan_tiles_that_pay(TileJob job, Range room, int32_t cache_line_bytes, uint32_t slow_cycles);

// In one inference.
uint64_t count_bytes_moved(const TileJob& job, const Tiling& tiling);

}  // namespace tarn
