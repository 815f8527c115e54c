// The second core of an ESP32 or an ESP32-S3, under ESP-IDF, for C and C++: see docs/cores.md.
//
//   static TarnFreeRtosWorker worker;
//   if (!tarn_freertos_start(&worker, /*core=*/1, /*priority=*/5, /*stack_bytes=*/4096)) abort();
//   const TarnWorkers workers = tarn_workers(2, tarn_freertos_run, &worker);
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "freertos/FreeRTOS.h"
#include "freertos/semphr.h"
#include "freertos/task.h"

// One task tells another to go on. A trip through the scheduler takes longer than a small band of
// rows, so the one that waits looks at a flag for a while before it blocks.
typedef struct TarnFreeRtosSignal {
  uint32_t state;
  SemaphoreHandle_t semaphore;
  StaticSemaphore_t storage;
} TarnFreeRtosSignal;

enum { TARN_SIGNAL_IDLE, TARN_SIGNAL_SET, TARN_SIGNAL_BLOCKED };
enum { TARN_SIGNAL_SPINS = 4000 };

static inline void tarn_freertos_signal(TarnFreeRtosSignal* signal) {
  if (__atomic_exchange_n(&signal->state, TARN_SIGNAL_SET, __ATOMIC_ACQ_REL) ==
      TARN_SIGNAL_BLOCKED) {
    xSemaphoreGive(signal->semaphore);
  }
}

static inline void tarn_freertos_wait(TarnFreeRtosSignal* signal) {
  for (int spins = 0; spins < TARN_SIGNAL_SPINS; ++spins) {
    if (__atomic_load_n(&signal->state, __ATOMIC_RELAXED) == TARN_SIGNAL_SET) break;
  }
  if (__atomic_exchange_n(&signal->state, TARN_SIGNAL_BLOCKED, __ATOMIC_ACQ_REL) !=
      TARN_SIGNAL_SET) {
    while (xSemaphoreTake(signal->semaphore, portMAX_DELAY) != pdTRUE) {
    }
  }
  __atomic_store_n(&signal->state, TARN_SIGNAL_IDLE, __ATOMIC_RELAXED);
}

// It must lie in internal RAM, since PSRAM has no atomic access.
typedef struct TarnFreeRtosWorker {
  void (*task)(void* argument, int32_t index);
  void* argument;
  TarnFreeRtosSignal start;
  TarnFreeRtosSignal done;
} TarnFreeRtosWorker;

static inline void tarn_freertos_serve(void* context) {
  TarnFreeRtosWorker* worker = (TarnFreeRtosWorker*)context;
  for (;;) {
    tarn_freertos_wait(&worker->start);
    worker->task(worker->argument, 1);
    tarn_freertos_signal(&worker->done);
  }
}

// Starts a task on `core` that serves for good. Run inferences from one that is pinned to the other
// core. False if there is no memory for the task.
static inline bool tarn_freertos_start(TarnFreeRtosWorker* worker, int core, unsigned priority,
                                       uint32_t stack_bytes) {
  worker->start.state = worker->done.state = TARN_SIGNAL_IDLE;
  worker->start.semaphore = xSemaphoreCreateBinaryStatic(&worker->start.storage);
  worker->done.semaphore = xSemaphoreCreateBinaryStatic(&worker->done.storage);
  return xTaskCreatePinnedToCore(tarn_freertos_serve, "tarn", stack_bytes, worker, priority, NULL,
                                 core) == pdPASS;
}

// The hook. Its context is the worker.
static inline void tarn_freertos_run(void* context, void (*task)(void*, int32_t), void* argument,
                                     int32_t count) {
  TarnFreeRtosWorker* worker = (TarnFreeRtosWorker*)context;
  worker->task = task;
  worker->argument = argument;
  tarn_freertos_signal(&worker->start);
  task(argument, 0);
  for (int32_t index = 2; index < count; ++index) task(argument, index);
  tarn_freertos_wait(&worker->done);
}
