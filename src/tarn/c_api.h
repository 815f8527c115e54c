// The interpreter for C (C99 or later). See docs/integration.md.
//
//   static TarnInterpreter interpreter;
//   TarnStatus status = tarn_load(&interpreter, model, model_bytes, arena, sizeof arena, NULL);
//   if (!status.code) status = tarn_set_input(&interpreter, 0, TARN_INT8, pixels, sizeof pixels);
//   if (!status.code) status = tarn_invoke(&interpreter, NULL);
//   if (!status.code) status = tarn_get_output(&interpreter, 0, TARN_INT8, scores, sizeof scores);
//   if (status.code) puts(status.message);
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

#ifdef __GNUC__
#define TARN_MUST_CHECK __attribute__((warn_unused_result))
#else
#define TARN_MUST_CHECK
#endif

// These are integers, since Arm's compilers disagree on the size of an enum.
typedef int32_t TarnCode;
enum {
  TARN_OK,
  TARN_INVALID_ARGUMENT,  // The call is wrong: a null pointer, a bad index, another type or size.
  TARN_INVALID_MODEL,     // The file is damaged, or contradicts itself.
  TARN_UNSUPPORTED,       // The model is sound, but needs something that Tarn lacks.
  TARN_ARENA_TOO_SMALL,   // TarnInfo has the size to try.
  TARN_INVALID_INPUT,     // A value that only arrives at run time, such as an index, is wrong.
  TARN_CANCELLED = 7,     // A callback returned false.
  TARN_WRONG_RESULT,      // The self-check found a micro-kernel that differs from the portable one.
  TARN_BUSY = 64          // Another call on this interpreter has yet to return.
};

typedef int32_t TarnType;
enum {
  TARN_FLOAT32,
  TARN_INT8,
  TARN_UINT8,
  TARN_INT16,
  TARN_INT32,
  TARN_INT64,
  TARN_BOOL,
  TARN_UINT32,
  TARN_UINT64
};

typedef int32_t TarnPlan;
enum { TARN_PLAN_FASTEST_THAT_FITS, TARN_PLAN_SPEED, TARN_PLAN_MEMORY };

// The message is never null. It lasts until the next call, while the interpreter and its arena do.
typedef struct TarnStatus {
  TarnCode code;
  const char* message;
} TarnStatus;

// Make it static, or start it as {0}. It needs no freeing. A copy of it has no model loaded.
typedef struct TarnInterpreter {
  uintptr_t seal;
  uint64_t opaque[31];
} TarnInterpreter;

typedef void (*TarnTask)(void* argument, int32_t index);
typedef void (*TarnRunTasks)(void* context, TarnTask task, void* argument, int32_t count);

// More cores, as tarn::Workers describes them. Get one from tarn_workers.
typedef struct TarnWorkers {
  int32_t count;
  TarnRunTasks run;
  void* context;
  uint32_t fork_cycles;
  const void* planner;  // Tarn's own.
} TarnWorkers;

TarnWorkers tarn_workers(int32_t count, TarnRunTasks run, void* context);

// Zeros are the defaults. The fields mean what those of tarn::Options do.
typedef struct TarnOptions {
  TarnPlan plan;
  bool row_fed;       // The first input comes through TarnCallbacks::feed_row.
  bool bind_inputs;   // The inputs are the caller's buffers: see tarn_bind_input.
  bool bind_outputs;  // Likewise.
  struct {
    void* data;
    size_t bytes;
  } fast_memory[4];
  const char* signature;  // Null: the model's first subgraph.
  uint32_t slow_memory_cycles;
  const TarnWorkers* workers;
} TarnOptions;

// Either may be null. Returning false ends the inference with TARN_CANCELLED.
typedef struct TarnCallbacks {
  // Called before every layer, row, tile and turn of a loop: feed a watchdog here.
  bool (*keep_going)(void* context);
  // Writes one row of the first input. Every row is asked for once, in order.
  bool (*feed_row)(void* context, int32_t row, void* to, size_t bytes);
  void* context;
} TarnCallbacks;

typedef struct TarnInfo {
  size_t input_count;
  size_t output_count;
  size_t arena_bytes;   // What the loaded plan needs. After TARN_ARENA_TOO_SMALL, the size to try.
  const char* backend;  // Such as "arm-dsp" or "avx2".
} TarnInfo;

// Its pointers last until the next load.
typedef struct TarnTensor {
  const char* name;
  TarnType type;
  int32_t rank;
  int32_t dims[8];
  float scale;  // For int8, uint8 and int16, real value = scale * (stored value - zero_point).
  int32_t zero_point;
  size_t bytes;
  void* data;  // To write an input or read an output in place. Null if row-fed or not yet bound.
} TarnTensor;

// Checks, prepares and plans the model. The model and the arena may have any alignment, and must
// stay in place while they are loaded. `options` may be null. A failure leaves the interpreter
// empty and ready for another load.
TARN_MUST_CHECK TarnStatus tarn_load(TarnInterpreter* interpreter, const void* model,
                                     size_t model_bytes, void* arena, size_t arena_bytes,
                                     const TarnOptions* options);

// Runs one inference, which may overwrite inputs that aren't bound. `callbacks` may be null.
TARN_MUST_CHECK TarnStatus tarn_invoke(TarnInterpreter* interpreter,
                                       const TarnCallbacks* callbacks);

// Gives a model that has state exactly the state that it had after its load.
TARN_MUST_CHECK TarnStatus tarn_reset(TarnInterpreter* interpreter);

// The state as bytes that mean the same in every plan and on every machine: see docs/state.md.
// Saving needs as many as tarn_saved_state_bytes gives. A restore that fails changes nothing.
TARN_MUST_CHECK TarnStatus tarn_saved_state_bytes(TarnInterpreter* interpreter, size_t* bytes);
TARN_MUST_CHECK TarnStatus tarn_save_state(TarnInterpreter* interpreter, void* to, size_t bytes);
TARN_MUST_CHECK TarnStatus tarn_restore_state(TarnInterpreter* interpreter, const void* from,
                                              size_t bytes);

// On an error, these three fill their result with zeros and empty strings.
TARN_MUST_CHECK TarnStatus tarn_info(TarnInterpreter* interpreter, TarnInfo* info);
TARN_MUST_CHECK TarnStatus tarn_input(TarnInterpreter* interpreter, size_t index,
                                      TarnTensor* tensor);
TARN_MUST_CHECK TarnStatus tarn_output(TarnInterpreter* interpreter, size_t index,
                                       TarnTensor* tensor);

// Copy a whole tensor in or out. `type` and `bytes` must be its own. Outputs can be got from the
// end of an inference until the next input is set.
TARN_MUST_CHECK TarnStatus tarn_set_input(TarnInterpreter* interpreter, size_t index, TarnType type,
                                          const void* data, size_t bytes);
TARN_MUST_CHECK TarnStatus tarn_get_output(TarnInterpreter* interpreter, size_t index,
                                           TarnType type, void* data, size_t bytes);

// With TarnOptions::bind_inputs or bind_outputs: say where a tensor is, until it is bound again.
TARN_MUST_CHECK TarnStatus tarn_bind_input(TarnInterpreter* interpreter, size_t index,
                                           TarnType type, const void* data, size_t bytes);
TARN_MUST_CHECK TarnStatus tarn_bind_output(TarnInterpreter* interpreter, size_t index,
                                            TarnType type, void* data, size_t bytes);

// Checks on this chip that the tuned back end computes what the portable one does. The buffer needs
// TARN_SELF_CHECK_BYTES at any alignment, and may be an arena with no model in it. The message of a
// TARN_WRONG_RESULT lies in the buffer.
enum { TARN_SELF_CHECK_BYTES = 12288 };
TARN_MUST_CHECK TarnStatus tarn_self_check(void* buffer, size_t bytes);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif
