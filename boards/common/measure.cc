#include "common/measure.h"

#include "common/console.h"
#include "cycles/labels.h"
#include "tarn/base/basics.h"

namespace tarn::board {
namespace {

using Work = void (*)(void*);

constexpr uint32_t kPaint = 0xC5A37E19;
constexpr int32_t kPaintedWords = 8192;
constexpr int32_t kPaintersOwnWords = 8;

// Fills the unused stack with a pattern, and returns the caller's stack pointer.
TARN_NOINLINE volatile uint32_t* paint_stack() {
  auto* const top = static_cast<volatile uint32_t*>(__builtin_dwarf_cfa());
  for (volatile uint32_t* word = top - kPaintedWords; word < top - kPaintersOwnWords; ++word) {
    *word = kPaint;
  }
  return top;
}

TARN_NOINLINE Cost measure_with_overhead(Work work, void* context) {
  volatile uint32_t* const top = paint_stack();
  const uint64_t start = read_counter();
  work(context);
  const uint64_t end = read_counter();
  int32_t words = kPaintedWords;
  while (words > kPaintersOwnWords && top[-words] == kPaint) --words;
  if (words == kPaintedWords) fail("the stack grew past % bytes", 4 * kPaintedWords);
  return {instructions_between(start, end), 4 * static_cast<uint64_t>(words)};
}

}  // namespace

uint64_t overlapped_instructions = 0;

Cost measure(Work work, void* context) {
  // Volatile, so that the compiler makes no special copy of the measurement for it.
  const volatile Work nothing = [](void* /*unused*/) {};
  const uint64_t overhead = measure_with_overhead(nothing, nullptr).instructions;
  label_last_interval(kEmptyCallLabel);
  overlapped_instructions = 0;
  Cost cost = measure_with_overhead(work, context);
  if (cost.instructions != kNotCounted) cost.instructions -= overhead + overlapped_instructions;
  return cost;
}

}  // namespace tarn::board
