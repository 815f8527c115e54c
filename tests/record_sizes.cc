// One array as large as each record that lives in the arena. tools/check-freestanding compiles this
// for the host and for each device, and compares the arrays' sizes.
#include "tarn/exec/builder.h"
#include "tarn/kernels/batch_matmul.h"
#include "tarn/kernels/binary.h"
#include "tarn/kernels/callout.h"
#include "tarn/kernels/channel_scales.h"
#include "tarn/kernels/convolution.h"
#include "tarn/kernels/cumulative.h"
#include "tarn/kernels/depthwise.h"
#include "tarn/kernels/fed_axes.h"
#include "tarn/kernels/fully_connected.h"
#include "tarn/kernels/gather.h"
#include "tarn/kernels/join.h"
#include "tarn/kernels/late_bias.h"
#include "tarn/kernels/normalize.h"
#include "tarn/kernels/pool.h"
#include "tarn/kernels/resize.h"
#include "tarn/kernels/strided_copy.h"
#include "tarn/kernels/transposed_convolution.h"
#include "tarn/kernels/unary.h"
#include "tarn/plan/graph.h"

namespace tarn {

using FedReduceParams = WithFedAxes<ReduceParams>;
using FedSearchParams = WithFedAxes<SearchParams>;

#define TARN_RECORD(name) char size_of_##name[sizeof(name)]

extern "C" {
TARN_RECORD(Program);
TARN_RECORD(Port);
TARN_RECORD(Step);
TARN_RECORD(FastMemory);
TARN_RECORD(Tiling);
TARN_RECORD(TensorState);
TARN_RECORD(Node);
TARN_RECORD(Buffer);
TARN_RECORD(Tap);
TARN_RECORD(WeightStaging);
TARN_RECORD(LateBiasParams);
TARN_RECORD(BatchMatmulParams);
TARN_RECORD(TransposedConvolutionParams);
TARN_RECORD(BroadcastParams);
TARN_RECORD(ChannelScalesParams);
TARN_RECORD(ConvolutionParams);
TARN_RECORD(CumulativeParams);
TARN_RECORD(DepthwiseParams);
TARN_RECORD(FedReduceParams);
TARN_RECORD(FedSearchParams);
TARN_RECORD(FullyConnectedParams);
TARN_RECORD(NormalizeParams);
TARN_RECORD(PoolParams);
TARN_RECORD(ReduceParams);
TARN_RECORD(SearchParams);
TARN_RECORD(TabulatedParams);
TARN_RECORD(UnaryParams);
TARN_RECORD(CalloutParams);
TARN_RECORD(CopyParams);
TARN_RECORD(GatherParams);
TARN_RECORD(JoinParams);
TARN_RECORD(LiteralParams);
TARN_RECORD(ResizeParams);
TARN_RECORD(SliceStartParams);
TARN_RECORD(UnpackParams);
}

}  // namespace tarn
