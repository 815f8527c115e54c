// Starts the hooks for boards, from C, on stand-ins that are made of a host's threads.
#include "workers/hooks.h"

#include "tarn_workers/freertos.h"
#include "tarn_workers/pico.h"

TarnWorkers start_freertos_workers(void) {
  static TarnFreeRtosWorker worker;
  return tarn_workers(tarn_freertos_start(&worker, 1, 5, 4096) ? 2 : 0, tarn_freertos_run, &worker);
}

TarnWorkers start_pico_workers(void) {
  static uint32_t stack[1024];
  return tarn_workers(2, tarn_pico_run, tarn_pico_start(stack, sizeof stack));
}
