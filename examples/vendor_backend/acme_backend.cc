#include "acme_backend.h"

#include "acme_nn.h"
#include "tarn/backends/devices.h"

namespace acme {
namespace {

using tarn::Lane;

// Its int8 matrix product takes plain patches and weights in place, as the one below does, so
// either can finish the other's work.
constexpr const tarn::Backend* kFallback = &tarn::word::kBackend;

// The micro-kernels that would have run without this back end.
template <class Loops, class Kind>
const Loops& fallback_for(tarn::Offer<Loops> (*tarn::Backend::*family)(const Kind&),
                          const Kind& kind) {
  return *tarn::Chooser(*kFallback).choose(family, kind);
}

const int8_t* as_int8(const uint8_t* bytes) { return reinterpret_cast<const int8_t*>(bytes); }
int8_t* as_int8(uint8_t* bytes) { return reinterpret_cast<int8_t*>(bytes); }

// ---- Maxima, which serve MAX_POOL_2D and REDUCE_MAX ----

// The library takes the lanes that fill whole vectors, and the fallback whatever is left.
void fold_max(const tarn::Fold& f) {
  const bool takes = !f.merge && f.tap_rows > 0 && f.tap_columns > 0;
  const int32_t lanes = takes ? f.lanes - f.lanes % ACME_VECTOR_BYTES : 0;
  for (int32_t row = 0; row < f.rows && lanes > 0; ++row) {
    for (int32_t pixel = 0; pixel < f.pixels; ++pixel) {
      acme_window_max_s8(as_int8(f.out + row * f.out_row_step + pixel * f.out_pixel_step),
                         as_int8(f.in + row * f.in_row_step + pixel * f.in_pixel_step), lanes,
                         f.tap_rows, f.tap_columns, f.tap_row_step, f.tap_column_step);
    }
  }
  if (lanes == f.lanes) return;
  tarn::Fold rest = f;
  rest.in += lanes;
  rest.out += lanes;
  rest.lanes -= lanes;
  fallback_for(&tarn::Backend::fold, {tarn::FoldOp::kMax, Lane::kI8, Lane::kI8}).fold(rest);
}

constexpr tarn::FoldLoops kMax{fold_max, /*fold_runs=*/nullptr, /*scan=*/nullptr,
                               /*width=*/ACME_VECTOR_BYTES};

tarn::Offer<tarn::FoldLoops> offer_fold(const tarn::FoldKind& kind) {
  if (kind.op != tarn::FoldOp::kMax) return {nullptr, "acme pools only maxima"};
  if (kind.element != Lane::kI8) return {nullptr, "acme takes only int8"};
  return {&kMax};
}

// ---- Matrix products, which serve FULLY_CONNECTED and CONV_2D ----

// A select function doesn't see the quantisation, nor how a schedule will cut the layer.
bool library_takes(const tarn::Matmul& m) {
  const tarn::Channels& c = m.channels;
  return !c.per_channel && c.multiplier(0).shift < 0 && !m.raw_sums && m.weight_step == m.depth &&
         m.depth % ACME_VECTOR_BYTES == 0 &&
         reinterpret_cast<uintptr_t>(c.bias) % alignof(int32_t) == 0;
}

void multiply(const tarn::Matmul& m) {
  if (!library_takes(m)) {
    return fallback_for(&tarn::Backend::matmul,
                        {Lane::kI8, m.pixels, m.depth, m.channel_count, /*may_pack=*/false})
        .multiply(m);
  }
  const tarn::Channels& c = m.channels;
  const tarn::Multiplier scale = c.multiplier(0);
  const AcmeQuantization quantization{-c.input_zero_point, scale.value,  -scale.shift,
                                      c.zero_point,        c.limits.low, c.limits.high};
  for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
    acme_dense_s8(as_int8(m.out + pixel * m.out_step), as_int8(m.patches + pixel * m.patch_step),
                  as_int8(m.weights), reinterpret_cast<const int32_t*>(c.bias), m.channel_count,
                  m.depth, &quantization);
  }
}

void gather(const tarn::Block& b, int32_t /*zero_point*/) {
  for (int32_t row = 0; row < b.rows; ++row) {
    for (int32_t pixel = 0; pixel < b.pixels; ++pixel) {
      memcpy(b.out + row * b.out_row_step + pixel * b.out_pixel_step,
             b.in + row * b.in_row_step + pixel * b.in_pixel_step, b.lanes);
    }
  }
}

constexpr tarn::MatmulLoops make_matmul() {
  tarn::MatmulLoops loops{};
  loops.multiply = multiply;
  loops.gather = gather;
  loops.patch = Lane::kI8;
  loops.depth_multiple = 1;
  loops.pixel_block = 1;
  return loops;
}

constexpr tarn::MatmulLoops kMatmul = make_matmul();

tarn::Offer<tarn::MatmulLoops> offer_matmul(const tarn::MatmulKind& kind) {
  if (kind.element != Lane::kI8) return {nullptr, "acme takes only int8"};
  if (kind.depth % ACME_VECTOR_BYTES != 0) return {nullptr, "acme needs a depth divisible by 8"};
  return {&kMatmul};
}

constexpr tarn::Backend make_backend() {
  tarn::Backend backend{};  // The families that stay null go to the fallback.
  backend.name = "acme";
  backend.fallback = kFallback;
  backend.alignment = 8;
  backend.ample_scratch_bytes = 2048;
  backend.tight_scratch_bytes = 256;
  backend.fold = offer_fold;
  backend.matmul = offer_matmul;
  return backend;
}

}  // namespace

constexpr tarn::Backend kBackend = make_backend();

}  // namespace acme
