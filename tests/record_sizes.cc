// One array as large as each record that lives in an arena or a program. tools/check-freestanding
// compiles this for the host and for each device, and compares the arrays' sizes.
#include "tarn/compiler/compiler.h"
#include "tarn/kernels/list.h"

namespace tarn {

#define TARN_RECORD(name) char size_of_##name[sizeof(name)]
#define TARN_PARAMS(kernel, header, Params) char size_of_params_of_##kernel[sizeof(Params)];

extern "C" {
TARN_RECORD(Program);
TARN_RECORD(Port);
TARN_RECORD(Value);
TARN_RECORD(Variable);
TARN_RECORD(Step);
TARN_RECORD(Stage);
TARN_RECORD(Tiling);
TARN_RECORD(Split);
TARN_RECORD(Instance);
TARN_RECORD(WorkerHook);
TARN_RECORD(FastMemory);
TARN_RECORD(TensorState);
TARN_RECORD(Node);
TARN_RECORD(Buffer);
TARN_RECORD(Tap);
TARN_EACH_KERNEL(TARN_PARAMS)
}

}  // namespace tarn
