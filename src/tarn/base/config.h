// Build options that save flash by leaving things out. A model that needs what is missing is
// refused when it loads. docs/library.md describes them.
#pragma once

// For builds that can't pass flags: the options may stand in a header on the include path.
#if __has_include("tarn_config.h")
#include "tarn_config.h"
#endif

// 0: errors have codes, but no text.
#ifndef TARN_MESSAGES
#define TARN_MESSAGES 1
#endif

// 0: only the tuned back end's micro-kernels, and not the portable ones that it falls back on.
#ifndef TARN_GENERAL_KERNELS
#define TARN_GENERAL_KERNELS 1
#endif

// 0: no fused groups, so every plan is layer by layer.
#ifndef TARN_STREAMING
#define TARN_STREAMING 1
#endif

// 0: no fast banks and no tiles.
#ifndef TARN_FAST_MEMORY
#define TARN_FAST_MEMORY 1
#endif

// 0: no float16 or int4 weights.
#ifndef TARN_PACKED_WEIGHTS
#define TARN_PACKED_WEIGHTS 1
#endif

// 0: no convolutions, arithmetic or activations in uint8. A model's inputs and outputs may still
// be.
#ifndef TARN_UINT8_LAYERS
#define TARN_UINT8_LAYERS 1
#endif

// 1: less code and more instructions, for the same integer results.
#ifndef TARN_SMALL_CODE
#define TARN_SMALL_CODE 0
#endif

// 0: Options::workers is refused.
#ifndef TARN_WORKERS
#define TARN_WORKERS (!TARN_SMALL_CODE)
#endif

// 1: the compiler can also work for a device, ahead of time. CMake sets it on hosts.
#ifndef TARN_AHEAD_OF_TIME
#define TARN_AHEAD_OF_TIME 0
#endif

// 1: the compiler's sources are absent. The folder of a compiled model sets it.
#ifndef TARN_RUNTIME_ONLY
#define TARN_RUNTIME_ONLY 0
#endif

// 1: Tarn checks its own invariants as it runs. CMake sets it for Debug and sanitizer builds.
#ifndef TARN_ASSERTIONS
#define TARN_ASSERTIONS 0
#endif
