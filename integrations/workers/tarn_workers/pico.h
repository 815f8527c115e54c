// Core 1 of an RP2040 or an RP2350, under the Pico SDK, for C and C++: see docs/cores.md. Link
// pico_multicore.
//
//   static uint32_t stack[1024];
//   const tarn::Workers workers(2, tarn_pico_run, tarn_pico_start(stack, sizeof stack));
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "pico/multicore.h"
#include "pico/sem.h"

// Semaphores leave the FIFOs to the SDK, which needs them to pause a core while flash is written.
typedef struct TarnPicoWorker {
  void (*task)(void* argument, int32_t index);
  void* argument;
  semaphore_t start;
  semaphore_t done;
} TarnPicoWorker;

// Core 1's entry takes no argument.
static inline TarnPicoWorker* tarn_pico_worker(void) {
  static TarnPicoWorker worker;
  return &worker;
}

static inline void tarn_pico_serve(void) {
  TarnPicoWorker* worker = tarn_pico_worker();
  for (;;) {
    sem_acquire_blocking(&worker->start);
    worker->task(worker->argument, 1);
    sem_release(&worker->done);
  }
}

// Gives core 1 to Tarn for good. It sleeps between tasks. Returns the hook's context.
static inline void* tarn_pico_start(uint32_t* stack, size_t stack_bytes) {
  TarnPicoWorker* worker = tarn_pico_worker();
  sem_init(&worker->start, 0, 1);
  sem_init(&worker->done, 0, 1);
  multicore_launch_core1_with_stack(tarn_pico_serve, stack, stack_bytes);
  return worker;
}

// The hook. Call inferences on core 0.
static inline void tarn_pico_run(void* context, void (*task)(void*, int32_t), void* argument,
                                 int32_t count) {
  TarnPicoWorker* worker = (TarnPicoWorker*)context;
  worker->task = task;
  worker->argument = argument;
  sem_release(&worker->start);
  task(argument, 0);
  for (int32_t index = 2; index < count; ++index) task(argument, index);
  sem_acquire_blocking(&worker->done);
}
