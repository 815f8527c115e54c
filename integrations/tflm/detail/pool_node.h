// A pool's node.
#pragma once

#include "node.h"

namespace tarn::tflm {

// All the subsets that pools' nodes use have the methods of this one.
constexpr Subset kUsualPools = Subset::kAverageAndMaxPools;
constexpr bool kPoolsDirectly = pools_directly(kUsualPools);
constexpr PoolVariant kPool = kPoolFor<kUsualPools>;

inline const Backend& pool_backend() { return fastest_backend_for<kUsualPools>(); }

inline const TfLitePoolParams* pool_params_of(const TfLiteNode* node) {
  return static_cast<const TfLitePoolParams*>(node->builtin_data);
}

inline Status read_pool_options(const TfLitePoolParams* stored, PoolOptions* options) {
  if (stored == nullptr) return {Code::kInvalidModel, "the pool has no options"};
  options->window_height = stored->filter_height;
  options->window_width = stored->filter_width;
  options->stride_height = stored->stride_height;
  options->stride_width = stored->stride_width;
  if (stored->padding != kTfLitePaddingSame && stored->padding != kTfLitePaddingValid) {
    return {Code::kInvalidModel, "the padding is unknown"};
  }
  options->padding = stored->padding == kTfLitePaddingSame ? Padding::kSame : Padding::kValid;
  // TFLM numbers the clamps as Tarn does, and its pools ignore any other activation.
  if (stored->activation <= kTfLiteActRelu6) {
    options->activation = static_cast<Activation>(stored->activation);
  }
  return {};
}

// TFLM fills the output that is stored, even where VALID padding would end sooner. The windows
// that this adds hang over the far edge, and must begin inside the input.
TARN_INLINE void extend_to(const TfLiteIntArray& out, const PoolOptions& options, Window* window) {
  const auto extend = [](Slide& slide, int32_t outputs, int32_t stride) {
    if (outputs <= slide.output || outputs > divide_up(slide.input, stride)) return;
    slide.output = outputs;
    slide.stride = stride;
  };
  extend(window->y, out.data[1], options.stride_height);
  extend(window->x, out.data[2], options.stride_width);
}

// Checks the options against the two shapes, and places the window.
inline Status place_window(const TfLitePoolParams* stored, const TfLiteIntArray& in,
                           const TfLiteIntArray& out, PoolOptions* options, Window* window) {
  TARN_TRY(read_pool_options(stored, options));
  TARN_TRY(place_pool(shape_of(in), *options, window));
  if (out.size == 4) extend_to(out, *options, window);
  if (shape_of(out) != Shape{in.data[0], window->y.output, window->x.output, in.data[3]}) {
    return {Code::kInvalidModel, "the output's shape contradicts the input's and the window"};
  }
  return {};
}

inline Status make_pool(const Request& request, int32_t scratch_limit, Task* task) {
  PoolOptions options;
  options.input = request.input_quantization;
  options.output = request.output_quantization;
  Window window;
  TARN_TRY(
      place_window(request.window, *request.input->dims, *request.output->dims, &options, &window));
  Type type{};
  TARN_TRY(read_type(request.input->type, &type));
  ReducerSpec spec{};
  TARN_TRY(pool_spec(Pool::kMax, type, options, &spec));
  spec.kind = request.kind;

  if (!kPoolsDirectly && is_global(window)) {
    task->axes = kHeightAndWidth;
    const ReduceShape shape(shape_of(*request.input->dims), task->axes);
    return make_reduce_task(request, spec, shape, scratch_limit, task);
  }
  task->kernel = kPool.kernel;
  task->element_bytes = size_of(type);
  Chooser chooser(request.backend);
  return kPool.prepare(spec, window, request.input->dims->data[3], scratch_limit, chooser,
                       &task->pool, &task->pool_micro_kernels);
}

// TFLM's pools request no scratch, so any request can grow the arena. The stack serves unless that
// would narrow the kernel's blocks or change its method, and then two rows of the input are enough.
inline Status choose_pool_scratch(const Request& request, Task* task, int32_t* limit) {
  *limit = kStackScratchBytes;
  TARN_TRY(make_pool(request, *limit, task));
  if (kPoolsDirectly || task->reduces) return {};
  const PoolParams& small = task->pool;
  const int32_t row_bytes = small.window.x.input * small.channels * task->element_bytes;
  const int32_t ample =
      2 * min(row_bytes, min(request.backend.ample_scratch_bytes, kMaxScratch) / 2);
  if (ample <= *limit) return {};

  Task roomy;
  TARN_TRY(make_pool(request, ample, &roomy));
  const PoolParams& large = roomy.pool;
  const bool as_good = task->pool_micro_kernels.combine == nullptr &&
                       roomy.pool_micro_kernels.combine == nullptr &&
                       small.block.row_elements() == large.block.row_elements();
  if (as_good) return {};
  *task = roomy;
  *limit = ample;
  return {};
}

// `only` is the one type that `backend` has micro-kernels for, or kTfLiteNoType.
inline Status prepare_pool_node(TfLiteContext* context, TfLiteNode* node, ReducerKind kind,
                                const Backend& backend, TfLiteType only = kTfLiteNoType) {
  auto* data = static_cast<NodeData*>(node->user_data);
  if (data == nullptr) return kArenaFull;
  NodeTensors tensors(context, node);
  TARN_TRY(tensors.borrow(1));
  if (only != kTfLiteNoType && tensors.input->type != only) {
    return {Code::kUnsupported, "the pool was registered for another element type only"};
  }
  Recipe recipe{quantization_of(*tensors.input), quantization_of(*tensors.output)};
  const Request request{backend,
                        kind,
                        recipe.input,
                        recipe.output,
                        tflite::micro::GetEvalInput(context, node, 0),
                        tflite::micro::GetEvalOutput(context, node, 0),
                        nullptr,
                        pool_params_of(node)};
  Task task;
  TARN_TRY(choose_pool_scratch(request, &task, &recipe.scratch_limit));
  keep_recipe(recipe, data);
  TARN_TRY(try_tiles(context, make_pool, request, data));
  // A direct pool needs no scratch, and is soon made afresh. Packing it would take 2 KB of code.
  if (kPoolsDirectly || data->form == Form::kTiled) return {};
  if (task.reduces) {
    keep_reduction(task, kWordsWithoutScales, data);
  } else {
    keep_packed(task.pool, task.pool_micro_kernels, kWordsWithoutScales, Form::kPackedPool, data);
  }
  if (task.scratch_bytes() <= kStackScratchBytes) return {};
  return request_node_scratch(context, task.scratch_bytes(), data);
}

inline TARN_NOINLINE Status run_packed_pool(NodeData& data, const TfLitePoolParams* stored,
                                            const TfLiteEvalTensor* input,
                                            const TfLiteEvalTensor* output, void* scratch) {
  PoolParams p;
  PoolMicroKernels micro_kernels;
  unpack(data.words(), &p, &micro_kernels);
  PoolOptions options;
  TARN_TRY(read_pool_options(stored, &options));
  const int* dims = input->dims->data;
  TARN_TRY(place_pool({dims[0], dims[1], dims[2], dims[3]}, options, &p.window));
  extend_to(*output->dims, options, &p.window);
  p.channels = dims[3];
  const Extent extent = p.window.output_extent(p.channels);
  if (extent.count() == 0) return {};
  if (scratch == nullptr) scratch = __builtin_alloca(p.scratch_bytes);
  const int32_t bytes = p.reducer.element_bytes();
  kPool.run(p, micro_kernels, view_of(input, p.window.input_extent(p.channels), bytes),
            view_of(output, extent, bytes), extent.whole(), static_cast<uint8_t*>(scratch));
  return {};
}

inline TfLiteStatus eval_pool_node(TfLiteContext* context, TfLiteNode* node, ReducerKind kind,
                                   const Backend& backend) {
  auto& data = *static_cast<NodeData*>(node->user_data);
  const TfLiteEvalTensor* input = tflite::micro::GetEvalInput(context, node, 0);
  const TfLiteEvalTensor* output = tflite::micro::GetEvalOutput(context, node, 0);
  void* scratch = data.scratch(context);
  if (!kPoolsDirectly && data.form == Form::kPackedPool) {
    return report(run_packed_pool(data, pool_params_of(node), input, output, scratch));
  }
  if (!kPoolsDirectly && data.form == Form::kPackedReduction) {
    run_packed_reduction(data, input, output, scratch);
    return kTfLiteOk;
  }
  return report(run_unpacked(make_pool,
                             {backend, kind, {}, {}, input, output, nullptr, pool_params_of(node)},
                             data, scratch));
}

}  // namespace tarn::tflm
