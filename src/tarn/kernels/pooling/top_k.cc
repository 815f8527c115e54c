#include "tarn/kernels/pooling/top_k.h"

#include "tarn/kernels/core/axis.h"

namespace tarn {
namespace {

// The best indices so far, as a binary heap with the worst of them at its root.
template <class T>
class Contenders {
 public:
  Contenders(const uint8_t* row, uint8_t* heap, int32_t count)
      : row_(row), heap_(heap), count_(count) {
    for (int32_t i = 0; i < count; ++i) store(heap, i, i);
    for (int32_t i = count / 2 - 1; i >= 0; --i) sink(i, at(i), count);
  }

  T worst() const { return value(at(0)); }

  // They must come after all those before, so that an equal one loses.
  void consider(Range indices) {
    T bar = worst();
    for (int32_t i = indices.begin; i < indices.end; ++i) {
      if (!(load<T>(row_, i) > bar)) continue;
      sink(0, i, count_);
      bar = worst();
    }
  }

  void sort() {
    for (int32_t last = count_ - 1; last > 0; --last) {
      const int32_t moved = at(last);
      store(heap_, last, at(0));
      sink(0, moved, last);
    }
  }

 private:
  int32_t at(int32_t place) const { return load<int32_t>(heap_, place); }

  T value(int32_t index) const {
    const T x = load<T>(row_, index);
    return x > lowest<T>() ? x : lowest<T>();
  }

  bool is_worse(int32_t a, int32_t b) const {
    return value(a) < value(b) || (!(value(b) < value(a)) && a > b);
  }

  // Puts `index` at `place` or below it, among the first `count` places.
  void sink(int32_t place, int32_t index, int32_t count) {
    while (place < count / 2) {
      int32_t child = 2 * place + 1;
      if (child + 1 < count && is_worse(at(child + 1), at(child))) ++child;
      if (!is_worse(at(child), index)) break;
      store(heap_, place, at(child));
      place = child;
    }
    store(heap_, place, index);
  }

  const uint8_t* row_;
  uint8_t* heap_;
  int32_t count_;
};

template <class T>
void find(const TopKParams& p, const FoldLoops& micro_kernel, const uint8_t* row,
          uint8_t* indices) {
  constexpr int32_t kStretch = 32;
  constexpr int32_t kStretchesInCall = 16;
  Contenders<T> contenders(row, indices, p.k);
  int32_t next = p.k;
  const auto take_maxima =
      micro_kernel.fold_runs != nullptr ? micro_kernel.fold_runs : micro_kernel.fold;
  while (micro_kernel.width > 1 && p.length - next >= 2 * kStretch) {
    T maxima[kStretchesInCall];
    const int32_t count = min((p.length - next) / kStretch, kStretchesInCall);
    take_maxima({{row + next * kBytes<T>, reinterpret_cast<uint8_t*>(maxima), 1, count, 1, 0,
                  kStretch * kBytes<T>, 0, kBytes<T>},
                 1,
                 kStretch,
                 0,
                 kBytes<T>,
                 0,
                 false});
    for (int32_t i = 0; i < count; ++i, next += kStretch) {
      if (maxima[i] > contenders.worst()) contenders.consider({next, next + kStretch});
    }
  }
  contenders.consider({next, p.length});
  contenders.sort();
}

template <class T>
TARN_INLINE void find_if_of_type(const TopKParams& p, const FoldLoops& micro_kernel,
                                 const uint8_t* row, uint8_t* indices) {
  if (has_type(TypeOf<T>::kValue) && p.element == kLaneOf<T>)
    find<T>(p, micro_kernel, row, indices);
}

const TopKParams& params_of(const void* params) { return *static_cast<const TopKParams*>(params); }

Layout layout(const void* params) {
  const TopKParams& p = params_of(params);
  Layout layout;
  layout.inputs[0] = {p.rows, 1, p.length};
  layout.output = {p.rows, 1, p.k};
  layout.scratch_bytes = p.k * kBytes<int32_t>;
  layout.whole_channels = true;
  return layout;
}

Region footprint(const void* params, int32_t /*input*/, const Work& work) {
  return {work.region.rows, {0, 1}, {0, params_of(params).length}};
}

Status run(const void* params, const Operands& operands, const Work& work) {
  const Range wanted = work.region.channels;
  const int32_t bytes = operands.output.element_bytes;
  for (int32_t row = work.region.rows.begin; row < work.region.rows.end; ++row) {
    find_top_k(params_of(params), operands.micro_kernel<FoldLoops>(),
               operands.inputs[0].at(row, 0, 0), operands.scratch);
    uint8_t* const out = operands.output.at(row, 0, wanted.begin);
    for (int32_t i = 0; i < wanted.size(); ++i) {
      const auto index = load<int32_t>(operands.scratch, wanted.begin + i);
      bytes == 2 ? store(out, i, static_cast<int16_t>(index)) : store(out, i, index);
    }
  }
  return {};
}

}  // namespace

Status prepare_top_k(const Shape& shape, Type type, int32_t k, Chooser& chooser, TopKParams* params,
                     const FoldLoops** micro_kernel) {
  constexpr int32_t kMaxK = kMaxBytes / kBytes<int32_t>;
  if (type >= Type::kBool) {
    return {Code::kUnsupported,
            "the element type must be float32, int8, uint8, int16, int32 or int64"};
  }
  if (shape.rank == 0)
    return {Code::kInvalidArgument, "the input is a scalar, and has no last axis"};
  const int32_t length = shape[shape.rank - 1];
  if (k < 0 || k > min(length, kMaxK)) {
    return {Code::kInvalidArgument, "k must be from 0 to the size of the last axis"};
  }
  *params = {count_between(shape, 0, shape.rank - 1), length, k, lane_of(type)};
  *micro_kernel =
      chooser.choose(&Backend::fold, FoldKind{FoldOp::kMax, params->element, params->element});
  chooser.set_method("heap");
  return *micro_kernel == nullptr ? kNoMicroKernel : Status{};
}

void find_top_k(const TopKParams& p, const FoldLoops& micro_kernel, const uint8_t* row,
                uint8_t* indices) {
  if (p.k == 0) return;
  find_if_of_type<float>(p, micro_kernel, row, indices);
  find_if_of_type<int8_t>(p, micro_kernel, row, indices);
  find_if_of_type<uint8_t>(p, micro_kernel, row, indices);
  find_if_of_type<int16_t>(p, micro_kernel, row, indices);
  find_if_of_type<int32_t>(p, micro_kernel, row, indices);
  find_if_of_type<int64_t>(p, micro_kernel, row, indices);
}

constexpr Kernel kTopKKernel{layout, footprint, run};

}  // namespace tarn
