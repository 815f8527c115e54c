#pragma once

#include "tarn/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// Call each once. Their threads last as long as the process.
TarnWorkers start_freertos_workers(void);
TarnWorkers start_pico_workers(void);

#ifdef __cplusplus
}
#endif
