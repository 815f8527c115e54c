// What a node keeps in TFLM's arena between Prepare and Eval.
//
// Firmware sizes its arena to fit, so a node keeps no more than TFLM's own kernel did: 32 bytes for
// a pool and 48 for a reduction. A task is several times that, so it is kept packed.
#pragma once

#include "packed.h"
#include "task.h"
#include "tensorflow/lite/micro/kernels/micro_ops.h"

namespace tarn::tflm {

// TFLMRegistration, or TfLiteRegistration in old copies.
using Registration = decltype(tflite::Register_MAX_POOL_2D());

// The most that a node requests, so that a host's arena stays near a device's.
constexpr int32_t kMaxScratch = 4096;

enum class Form : uint8_t {
  kPackedPool,
  kPackedReduction,
  kRecipe,  // The axes arrive at run time, or the task won't pack. Every Eval makes it afresh.
  kTiled,   // A pointer to a TiledNode.
};

struct Recipe {
  Quantization input;
  Quantization output;
  int32_t scratch_limit = kStackScratchBytes;
};

// The start of a node's buffer. Words follow it, which hold what `form` says.
struct NodeData {
  Form form;
  uint8_t axes;           // Of a packed reduction, as a mask.
  int16_t scratch_index;  // Of TFLM's scratch buffer. -1: the scratch is on the stack.

  uint32_t* words() { return reinterpret_cast<uint32_t*>(this + 1); }
  uint8_t* bytes() { return reinterpret_cast<uint8_t*>(this + 1); }

  void* scratch(TfLiteContext* context) const {
    return scratch_index < 0 ? nullptr : context->GetScratchBuffer(context, scratch_index);
  }
};
static_assert(sizeof(NodeData) == 4 && sizeof(Recipe) <= 4 * kWordsWithoutScales);

// A node that goes through fast memory. fast_memory.cc keeps the rest of its record after this.
struct TiledNode {
  Status (*run)(TiledNode&, const TfLiteEvalTensor* input, const TfLiteEvalTensor* output);
};

// Set by set_fast_memory, so that firmware without a bank links no tiling. It leaves the node null
// if no tile fits.
inline Status (*plan_tiled_node)(TfLiteContext*, MakeTask, const Request&, TiledNode**) = nullptr;

template <int32_t kWords>
void* init_node(TfLiteContext* context, const char* /*options*/, size_t /*bytes*/) {
  return context->AllocatePersistentBuffer(context, sizeof(NodeData) + 4 * kWords);
}

// Makes the node tiled, if there is a bank and a tile fits it.
inline Status try_tiles(TfLiteContext* context, MakeTask make, const Request& request,
                        NodeData* data) {
  TiledNode* tiled = nullptr;
  if (plan_tiled_node != nullptr) TARN_TRY(plan_tiled_node(context, make, request, &tiled));
  if (tiled == nullptr) return {};
  data->form = Form::kTiled;
  store<void*>(data->bytes(), 0, tiled);
  return {};
}

inline void keep_recipe(const Recipe& recipe, NodeData* data) {
  *data = {Form::kRecipe, 0, -1};
  store(data->bytes(), 0, recipe);
}

// Each of these replaces the recipe with the task, if that packs.

template <class Params, class MicroKernels>
void keep_packed(Params& params, MicroKernels& micro_kernels, int32_t word_count, Form form,
                 NodeData* data) {
  uint32_t words[kWordsWithScales];
  if (!pack(params, micro_kernels, {words, word_count})) return;
  memcpy(data->words(), words, 4 * word_count);
  data->form = form;
}

inline void keep_reduction(Task& task, int32_t word_count, NodeData* data) {
  data->axes = static_cast<uint8_t>(task.axes);
  keep_packed(task.reduce, task.reduce_micro_kernels, word_count, Form::kPackedReduction, data);
}

inline Status request_node_scratch(TfLiteContext* context, int32_t bytes, NodeData* data) {
  int index = 0;
  TARN_TRY(request_scratch(context, bytes, &index));
  if (index > INT16_MAX) return {Code::kUnsupported, "the model has too many scratch buffers"};
  data->scratch_index = static_cast<int16_t>(index);
  return {};
}

inline TARN_NOINLINE void run_packed_reduction(NodeData& data, const TfLiteEvalTensor* input,
                                               const TfLiteEvalTensor* output, void* scratch) {
  ReduceParams p;
  ReduceMicroKernels micro_kernels;
  unpack(data.words(), &p, &micro_kernels);
  p.shape = ReduceShape(shape_of(*input->dims), data.axes);
  const Extent extent = p.shape.output();
  if (extent.count() == 0) return;
  if (scratch == nullptr) scratch = __builtin_alloca(p.scratch_bytes);
  const int32_t bytes = p.reducer.element_bytes();
  run_reduce(p, micro_kernels, view_of(input, p.shape.input, bytes), view_of(output, extent, bytes),
             {extent.whole(), {0, p.shape.reduction_extent}}, static_cast<uint8_t*>(scratch));
}

inline TARN_NOINLINE Status run_recipe(MakeTask make, Request request, const Recipe& recipe,
                                       void* scratch) {
  request.input_quantization = recipe.input;
  request.output_quantization = recipe.output;
  request.in_eval = true;
  Task task;
  TARN_TRY(make(request, recipe.scratch_limit, &task));
  return run_task(task, request, scratch);
}

// A node in one of the two forms that aren't packed.
inline Status run_unpacked(MakeTask make, const Request& request, NodeData& data, void* scratch) {
  if (data.form == Form::kRecipe) {
    return run_recipe(make, request, load<Recipe>(data.bytes()), scratch);
  }
  auto* tiled = static_cast<TiledNode*>(load<void*>(data.bytes()));
  return tiled->run(*tiled, request.input, request.output);
}

// The oldest copies have no RegisterOp.
template <int32_t kWords>
Registration registration_of(TfLiteStatus (*prepare)(TfLiteContext*, TfLiteNode*),
                             TfLiteStatus (*eval)(TfLiteContext*, TfLiteNode*)) {
  Registration registration = {};
  registration.init = init_node<kWords>;
  registration.prepare = prepare;
  registration.invoke = eval;
  return registration;
}

}  // namespace tarn::tflm
