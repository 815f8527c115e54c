// Every kernel, for the tools that must name one: the exporter, the boards' runner and the tests.
// The library itself never reads this list, so it links no kernel that nothing asks for.
#pragma once

#include "tarn/kernels/convolution/batch_matmul.h"
#include "tarn/kernels/convolution/convolution.h"
#include "tarn/kernels/convolution/depthwise.h"
#include "tarn/kernels/convolution/depthwise_3x3.h"
#include "tarn/kernels/convolution/fully_connected.h"
#include "tarn/kernels/convolution/planar_depthwise.h"
#include "tarn/kernels/convolution/transposed_convolution.h"
#include "tarn/kernels/convolution/unsigned_weights.h"
#include "tarn/kernels/convolution/volume_patches.h"
#include "tarn/kernels/convolution/winograd.h"
#include "tarn/kernels/core/custom.h"
#include "tarn/kernels/detection/postprocess.h"
#include "tarn/kernels/elementwise/binary.h"
#include "tarn/kernels/elementwise/channel_scales.h"
#include "tarn/kernels/elementwise/channel_tables.h"
#include "tarn/kernels/elementwise/flip.h"
#include "tarn/kernels/elementwise/normalize.h"
#include "tarn/kernels/elementwise/select.h"
#include "tarn/kernels/elementwise/unary.h"
#include "tarn/kernels/movement/constants.h"
#include "tarn/kernels/movement/decompress.h"
#include "tarn/kernels/movement/densify.h"
#include "tarn/kernels/movement/fed_shape.h"
#include "tarn/kernels/movement/feed.h"
#include "tarn/kernels/movement/gather.h"
#include "tarn/kernels/movement/generate.h"
#include "tarn/kernels/movement/insert_channels.h"
#include "tarn/kernels/movement/join.h"
#include "tarn/kernels/movement/resize.h"
#include "tarn/kernels/movement/strided_copy.h"
#include "tarn/kernels/movement/update_slice.h"
#include "tarn/kernels/pooling/cumulative.h"
#include "tarn/kernels/pooling/fed_axes.h"
#include "tarn/kernels/pooling/general_pool.h"
#include "tarn/kernels/pooling/pool.h"
#include "tarn/kernels/pooling/pool_indices.h"
#include "tarn/kernels/pooling/reduce.h"
#include "tarn/kernels/pooling/search.h"
#include "tarn/kernels/pooling/segments.h"
#include "tarn/kernels/pooling/top_k.h"
#include "tarn/kernels/sequence/control.h"
#include "tarn/kernels/sequence/lstm.h"
#include "tarn/kernels/sequence/svdf.h"
#include "tarn/kernels/sequence/variables.h"
#include "tarn/kernels/signal/complex.h"
#include "tarn/kernels/signal/fft.h"
#include "tarn/kernels/signal/frames.h"
#include "tarn/kernels/signal/loudness.h"
#include "tarn/kernels/signal/spectrum.h"

// Calls X(kernel, its header in this folder, its parameters) for each.
// clang-format off
#define TARN_EACH_KERNEL(X) \
  X(kCustomKernel, "core/custom.h", CustomParams) \
  X(kPoolKernel, "pooling/pool.h", PoolParams) \
  X(kSmallPoolKernel, "pooling/pool.h", PoolParams) \
  X(kReduceKernel, "pooling/reduce.h", ReduceParams) \
  X(kSearchKernel, "pooling/search.h", SearchParams) \
  X(kFedReduceKernel, "pooling/fed_axes.h", WithFedAxes<ReduceParams>) \
  X(kFedSearchKernel, "pooling/fed_axes.h", WithFedAxes<SearchParams>) \
  X(kCumulativeKernel, "pooling/cumulative.h", CumulativeParams) \
  X(kGeneralPoolKernel, "pooling/general_pool.h", GeneralPoolParams) \
  X(kPoolIndicesKernel, "pooling/pool_indices.h", PoolIndicesParams) \
  X(kUnpoolKernel, "pooling/pool_indices.h", UnpoolParams) \
  X(kTopKKernel, "pooling/top_k.h", TopKParams) \
  X(kSegmentsKernel, "pooling/segments.h", SegmentsParams) \
  X(kConvolutionKernel, "convolution/convolution.h", ConvolutionParams) \
  X(kStagedConvolutionKernel, "convolution/convolution.h", WithStaging<ConvolutionParams>) \
  X(kWinogradKernel, "convolution/winograd.h", WinogradParams) \
  X(kDepthwiseKernel, "convolution/depthwise.h", DepthwiseParams) \
  X(kStagedDepthwiseKernel, "convolution/depthwise.h", WithStaging<DepthwiseParams>) \
  X(kDepthwise3x3Kernel, "convolution/depthwise_3x3.h", DepthwiseParams) \
  X(kPlanarDepthwiseKernel, "convolution/planar_depthwise.h", PlanarDepthwiseParams) \
  X(kFullyConnectedKernel, "convolution/fully_connected.h", FullyConnectedParams) \
  X(kStagedFullyConnectedKernel, "convolution/fully_connected.h", WithStaging<FullyConnectedParams>) \
  X(kBatchMatmulKernel, "convolution/batch_matmul.h", BatchMatmulParams) \
  X(kTransposedConvolutionKernel, "convolution/transposed_convolution.h", TransposedConvolutionParams) \
  X(kConvolution3dKernel, "convolution/volume_patches.h", VolumeConvolution) \
  X(kUnsignedProductKernel, "convolution/unsigned_weights.h", UnsignedProductParams) \
  X(kUnsignedDepthwiseKernel, "convolution/unsigned_weights.h", UnsignedDepthwiseParams) \
  X(kUnaryKernel, "elementwise/unary.h", UnaryParams) \
  X(kLookUpKernel, "elementwise/unary.h", UnaryParams) \
  X(kBinaryKernel, "elementwise/binary.h", BroadcastParams) \
  X(kSelectKernel, "elementwise/select.h", SelectParams) \
  X(kChannelScalesKernel, "elementwise/channel_scales.h", ChannelScalesParams) \
  X(kChannelTablesKernel, "elementwise/channel_tables.h", ChannelTablesParams) \
  X(kL2NormalizeFloatKernel, "elementwise/normalize.h", NormalizeParams) \
  X(kL2NormalizeInt8Kernel, "elementwise/normalize.h", NormalizeParams) \
  X(kLogSoftmaxFloatKernel, "elementwise/normalize.h", NormalizeParams) \
  X(kLogSoftmaxInt8Kernel, "elementwise/normalize.h", NormalizeParams) \
  X(kSoftmaxFloatKernel, "elementwise/normalize.h", NormalizeParams) \
  X(kSoftmaxInt8Kernel, "elementwise/normalize.h", NormalizeParams) \
  X(kTabledSoftmaxKernel, "elementwise/normalize.h", NormalizeParams) \
  X(kSoftmaxInt8ToInt16Kernel, "elementwise/normalize.h", NormalizeParams) \
  X(kSoftmaxInt16Kernel, "elementwise/normalize.h", NormalizeParams) \
  X(kFlipKernel, "elementwise/flip.h", Extent) \
  X(kFeedKernel, "movement/feed.h", FeedParams) \
  X(kCopyKernel, "movement/strided_copy.h", CopyParams) \
  X(kJoinKernel, "movement/join.h", JoinParams) \
  X(kInsertChannelsKernel, "movement/insert_channels.h", InsertChannelsParams) \
  X(kGatherKernel, "movement/gather.h", GatherParams) \
  X(kSliceStartKernel, "movement/gather.h", SliceStartParams) \
  X(kBilinearKernel, "movement/resize.h", ResizeParams) \
  X(kNearestKernel, "movement/resize.h", ResizeParams) \
  X(kUnpackKernel, "movement/constants.h", UnpackParams) \
  X(kLiteralKernel, "movement/constants.h", LiteralParams) \
  X(kConstantKernel, "movement/constants.h", int32_t) \
  X(kUpdateStartKernel, "movement/update_slice.h", UpdateStartParams) \
  X(kUpdateSliceKernel, "movement/update_slice.h", UpdateSliceParams) \
  X(kRangeKernel, "movement/generate.h", RangeParams) \
  X(kOneHotKernel, "movement/generate.h", Extent) \
  X(kFedShapeKernel, "movement/fed_shape.h", Shape) \
  X(kDensifyKernel, "movement/densify.h", DensifyParams) \
  X(kSnapshotKernel, "sequence/variables.h", int32_t) \
  X(kAppendKernel, "sequence/variables.h", AppendParams) \
  X(kControlKernel, "sequence/control.h", Control) \
  X(kCountdownKernel, "sequence/control.h", int32_t) \
  X(kLstmFloatKernel, "sequence/lstm.h", LstmParams) \
  X(kLstmInt8Kernel, "sequence/lstm.h", LstmParams) \
  X(kLstmInt16Kernel, "sequence/lstm.h", LstmParams) \
  X(kSvdfKernel, "sequence/svdf.h", SvdfParams) \
  X(kFramerKernel, "signal/frames.h", FramerParams) \
  X(kOverlapAddKernel, "signal/frames.h", OverlapAddParams) \
  X(kWindowKernel, "signal/spectrum.h", WindowParams) \
  X(kAutoScaleKernel, "signal/spectrum.h", int32_t) \
  X(kFftFloatKernel, "signal/fft.h", FftParams) \
  X(kFftInt16Kernel, "signal/fft.h", FftParams) \
  X(kFftInt32Kernel, "signal/fft.h", FftParams) \
  X(kEnergyKernel, "signal/spectrum.h", EnergyParams) \
  X(kFilterBankKernel, "signal/spectrum.h", int32_t) \
  X(kSquareRootKernel, "signal/loudness.h", int32_t) \
  X(kNoiseKernel, "signal/loudness.h", NoiseParams) \
  X(kPcanKernel, "signal/loudness.h", PcanParams) \
  X(kLogarithmKernel, "signal/loudness.h", LogarithmParams) \
  X(kFft2dKernel, "signal/complex.h", Fft2dParams) \
  X(kComplexPartKernel, "signal/complex.h", ComplexPartParams) \
  X(kDetectionKernel, "detection/postprocess.h", DetectionParams) \
  X(kDecompressKernel, "movement/decompress.h", DecompressParams)
// clang-format on
