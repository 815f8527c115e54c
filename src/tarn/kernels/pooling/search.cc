#include "tarn/kernels/pooling/search.h"

#include "tarn/kernels/core/blocks.h"
#include "tarn/kernels/pooling/reduce.h"

namespace tarn {
namespace {

const SearchParams& params_of(const void* params) {
  return *static_cast<const SearchParams*>(params);
}

Layout layout(const void* params) {
  Layout layout;
  layout.inputs[0] = params_of(params).input;
  layout.output = params_of(params).output();
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return {work.region.rows, {0, params_of(params).input.columns}, work.region.channels};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  run_search(params_of(params), operands.micro_kernel<SearchLoop>(), operands.inputs[0],
             operands.output, work.region);
  return {};
}

}  // namespace

Status place_search(const Shape& shape, int32_t axes, Extent* input) {
  if (axes <= 0) return {Code::kInvalidArgument, "the axis is out of range for the input's rank"};
  *input = ReduceShape(shape, axes).input;
  if (input->columns == 0) {
    return {Code::kInvalidArgument, "the axis is empty, so it has no largest or smallest element"};
  }
  return {};
}

Status prepare_search(Extreme kind, Type type, Type index_type, Chooser& chooser,
                      const SearchLoop** micro_kernel) {
  if (kind > Extreme::kMin) return {Code::kInvalidArgument, "the kind of extreme is unknown"};
  if (type > Type::kBool)
    return {Code::kInvalidArgument, "the element type is unknown, or is uint32 or uint64"};
  if (index_type != Type::kInt32 && index_type != Type::kInt64) {
    return {Code::kInvalidArgument, "the output type must be int32 or int64"};
  }
  const FoldOp op = kind == Extreme::kMax ? FoldOp::kMax : FoldOp::kMin;
  *micro_kernel = chooser.choose(&Backend::search, SearchKind{op, lane_of(type)});
  chooser.set_method("search");
  return *micro_kernel == nullptr ? kNoMicroKernel : Status{};
}

void run_search(const SearchParams& p, const SearchLoop& micro_kernel, const View& in,
                const View& out, const Region& region) {
  for_each_unwrapped(region, in, out, [&](const Region& part) {
    micro_kernel.search(
        {block_of(in, out, part), p.input.columns, in.column_stride, out.element_bytes});
  });
}

constexpr Kernel kSearchKernel{layout, footprint, run};

}  // namespace tarn
