// Trials of matrix products, with their im2col, packing and precomputed biases.
#include "tarn/backends/portable/matmul.h"
#include "tarn/check/output_stage.h"
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

struct MatmulShape {
  int16_t fewest_pixels;
  int16_t most_pixels;
  int16_t least_depth;
  int16_t most_depth;
};

// From a depth of 512, sums of int16 go in pieces.
constexpr MatmulShape kShapes[] = {{1, 1, 1, 70},     {2, 13, 1, 70},   {1, 1, 71, 1200},
                                   {14, 70, 1, 70},   {2, 13, 71, 511}, {1, 13, 1, 32},
                                   {3, 70, 512, 1200}};

MatmulKind choose_kind(Trial& trial, Lane element) {
  const MatmulShape& shape = kShapes[trial.turn(sizeof kShapes / sizeof *kShapes)];
  const int32_t most_channels = trial.one_in(20) ? 95 : 35;
  // A vector of channels leaves a small buffer no room for much depth.
  const bool fills_vectors = shape.least_depth == 1 || trial.one_in(2);
  MatmulKind kind{element,
                  trial.size(shape.fewest_pixels, shape.most_pixels),
                  trial.lanes(shape.least_depth, shape.most_depth),
                  fills_vectors ? trial.lanes(1, most_channels) : trial.size(1, most_channels),
                  /*may_pack=*/trial.turn(4) % 2 == 0,
                  /*may_fold_bias=*/trial.turn(4) < 2};
  kind.int16_weights = element == Lane::kI16 && trial.seldom(5);
  if (element == Lane::kI8 && trial.seldom(8)) kind.channels = 1;
  kind.bounded_sums = element == Lane::kI8 && kind.may_pack;
  kind.rectifies = kind.bounded_sums && trial.one_in(2);
  return kind;
}

// Makes random weights keep the promise of MatmulKind::bounded_sums. Deep ones come near its limit.
void bound_sums(const Matmul& m) {
  const int32_t largest =
      min(((1 << (kBoundedSumBits - 1)) - 1) / (UINT8_MAX * m.depth), int32_t{INT8_MAX});
  auto* const weights = reinterpret_cast<int8_t*>(const_cast<uint8_t*>(m.weights));
  for (int32_t i = 0; i < m.channel_count * m.weight_step; ++i) {
    weights[i] = static_cast<int8_t>(clamp<int32_t>(weights[i], -largest, largest));
  }
}

// Likewise for the output stage and MatmulKind::rectifies.
void rectify(Channels& c, int32_t count) {
  c.limits.low = max(c.limits.low, c.zero_point);
  c.limits.high = max(c.limits.high, c.limits.low);
  for (int32_t i = 0; i < count; ++i) {
    store(const_cast<uint8_t*>(c.multipliers), i,
          max(load<int32_t>(c.multipliers, i), int32_t{1} << 30));
    const_cast<int8_t*>(c.shifts)[i] =
        static_cast<int8_t>(clamp<int32_t>(c.shifts[i], kMinRectifiedShift, -1));
    if (c.bias == nullptr) continue;
    store(const_cast<uint8_t*>(c.bias), i,
          clamp(load<int32_t>(c.bias, i), -kMaxRectifiedBias, kMaxRectifiedBias));
  }
}

// Chooses runs of the float patches, and makes the rest zeros.
Runs leave_only_runs(Trial& trial, const Matmul& m) {
  Runs runs{};
  runs.count = trial.between(1, min(m.depth, int32_t{3}));
  runs.depth_step = m.depth / runs.count;
  runs.length = trial.between(1, runs.depth_step);
  runs.first = trial.between(0, runs.depth_step - runs.length);
  runs.step = runs.depth_step * kBytes<float>;
  for (int32_t k = 0; k < m.depth; ++k) {
    const int32_t place = k % runs.depth_step - runs.first;
    if (k / runs.depth_step < runs.count && place >= 0 && place < runs.length) continue;
    for (int32_t pixel = 0; pixel < m.pixels; ++pixel) {
      store(const_cast<uint8_t*>(m.patches) + pixel * m.patch_step, k, 0.0F);
    }
  }
  trial.note("runs=% length=% first=%", runs.count, runs.length, runs.first);
  return runs;
}

// The same product, without its first channels.
void drop_channels(Matmul& m, int32_t first) {
  m.weights += first * m.weight_step;
  m.channel_count -= first;
  m.channels = m.channels.from(first);
}

int32_t patch_bytes(const MatmulLoops& loops, const Matmul& m) {
  return round_up(m.depth, loops.depth_multiple) * size_of(loops.patch);
}

int32_t room_for_patches(const MatmulLoops& loops, Lane element, const Matmul& m) {
  const int32_t plain = round_up(m.depth, loops.depth_multiple) * size_of(element);
  return m.pixels * patch_bytes(loops, m) + (loops.pack_patches != nullptr ? plain : 0);
}

int32_t panel_bytes(const MatmulLoops& loops, const Matmul& m) {
  return round_up(m.depth, loops.depth_multiple) * loops.panel_row_bytes + loops.panel_extra_bytes;
}

// Of the packed weights, or else of the precomputed biases.
int32_t table_bytes(const MatmulLoops& loops, const Matmul& m) {
  if (loops.pack == nullptr) return loops.fold_bias == nullptr ? 0 : 4 * m.channel_count;
  return divide_up(m.channel_count, loops.panel_channels) * panel_bytes(loops, m);
}

// Copies the input into the micro-kernel's own kind of patches, in pieces as a convolution does.
void im2col(Trial& trial, const MatmulLoops& loops, Lane element, uint8_t* room, Matmul& m) {
  const bool packs = loops.pack_patches != nullptr;
  const Lane gathered = packs ? element : loops.patch;
  const int32_t step = round_up(m.depth, loops.depth_multiple) * size_of(gathered);
  // Plain patches overlap the packed ones as far as they may.
  uint8_t* const patches =
      room + (packs ? room_for_patches(loops, element, m) - m.pixels * step : 0);
  memset(patches, padding_byte(gathered, m.channels.input_zero_point), m.pixels * step);
  const int32_t rows = m.pixels % 2 == 0 && trial.one_in(2) ? 2 : 1;
  const int32_t pixels = m.pixels / rows;
  const int32_t piece = trial.one_in(2) ? m.depth : trial.lanes(1, m.depth);
  trial.note("gathered_in_pieces_of=%", piece);
  for (int32_t k = 0; k < m.depth; k += piece) {
    loops.gather(
        {m.patches + k * size_of(element), patches + k * size_of(gathered), rows, pixels,
         min(piece, m.depth - k), pixels * m.patch_step, m.patch_step, pixels * step, step},
        m.channels.input_zero_point);
  }
  m.patches = room;
  m.patch_step = patch_bytes(loops, m);
  if (packs) {
    loops.pack_patches({patches, room, 1, m.pixels, m.depth, 0, step, 0, m.patch_step},
                       m.channels.input_zero_point);
  }
}

// Does what loading a model does with the weights, and then starts the product at channel `first`.
void prepare_weights(const MatmulLoops& loops, uint8_t* table, int32_t first, Matmul& m) {
  if (loops.pack == nullptr) {
    if (loops.fold_bias != nullptr) {
      loops.fold_bias(m, table);
      m.channels.bias = table;
    }
    return drop_channels(m, first);
  }
  const int32_t step = panel_bytes(loops, m);
  for (int32_t panel = 0; panel * loops.panel_channels < m.channel_count; ++panel) {
    Matmul part = m;
    drop_channels(part, panel * loops.panel_channels);
    part.channel_count = min(part.channel_count, loops.panel_channels);
    loops.pack(part, table + panel * step);
  }
  m.weights = table + first / loops.panel_channels * step;
  m.weight_step = step;
  m.skip = first % loops.panel_channels;
  m.channel_count -= first;
}

const MatmulLoops* select_unbounded(Suite& suite, MatmulKind kind) {
  kind.bounded_sums = kind.rectifies = false;
  return suite.select(&Backend::matmul, kind);
}

bool try_matmul(Trial& trial, Suite& suite, Lane element) {
  const MatmulKind kind = choose_kind(trial, element);
  const MatmulLoops* const loops = suite.select(&Backend::matmul, kind);
  const MatmulLoops* const portable = select_reference(&Backend::matmul, kind);
  if (loops == nullptr || portable == nullptr) return false;
  const bool packed = loops->pack != nullptr;
  const Lane weight = kind.int16_weights ? element : weight_of(element);

  Matmul m{};
  m.pixels = trial.seldom(4) ? trial.between(1, kind.pixels) : kind.pixels;
  m.depth = kind.depth;
  m.channel_count = kind.channels;
  m.patch_step = (m.depth + trial.gap()) * size_of(element);
  m.weight_step = (m.depth + (packed ? 0 : trial.gap())) * size_of(weight);
  m.patches = trial.elements(element, m.pixels * m.patch_step);
  m.weights = trial.elements(weight, m.channel_count * m.weight_step);
  m.raw_sums = !packed && trial.seldom(6);
  const bool is_bounded = packed && kind.bounded_sums && loops != select_unbounded(suite, kind);
  const OutputStage stage(trial, element, m.channel_count, m.depth << 16 * kind.int16_weights,
                          is_bounded);
  m.channels = stage.channels();
  uint8_t* const table = trial.aligned_bytes(table_bytes(*loops, m));
  const bool gathers = loops->patch != element || loops->depth_multiple != 1 || trial.one_in(3);
  uint8_t* const patches =
      gathers ? trial.aligned_bytes(room_for_patches(*loops, element, m)) : nullptr;

  // A tile may start at any channel.
  const bool is_tile = trial.seldom(trial.suits_vectors() ? 8 : 3);
  const int32_t first = is_tile ? trial.between(0, m.channel_count - 1) : 0;
  const Lane sum = m.channels.wide ? Lane::kI64 : Lane::kI32;
  const Lane result = m.raw_sums && element != Lane::kF32 ? sum : element;
  m.out_step = (m.channel_count - first + trial.gap()) * size_of(result);
  Block out{nullptr, nullptr, 1, m.pixels, m.channel_count - first, 0, m.patch_step, 0, m.out_step};
  trial.add_output(out, result);
  if (!trial.start(element, m.depth)) return false;
  stage.fill(trial);
  if (is_bounded) bound_sums(m);
  if (is_bounded && kind.rectifies) rectify(m.channels, m.channel_count);
  trial.note("whole_pixels=% depth=% first_channel=% weight_step=% raw_sums=% packed=% folded=%",
             kind.pixels, m.depth, first, m.weight_step, m.raw_sums, packed,
             loops->fold_bias != nullptr);

  const bool by_runs = loops->multiply_runs != nullptr && !gathers && trial.one_in(2);
  const Runs runs = by_runs ? leave_only_runs(trial, m) : Runs{};
  {
    Matmul reference = m;
    drop_channels(reference, first);
    reference.out = trial.copy_output();
    portable->multiply(reference);
  }
  m.out = out.out;
  prepare_weights(*loops, table, first, m);
  if (gathers) im2col(trial, *loops, element, patches, m);
  if (by_runs) {
    m.patches += runs.first * kBytes<float>;
    loops->multiply_runs(m, runs);
  } else {
    loops->multiply(m);
  }
  return true;
}

// A host that compiles for a device precomputes biases in plain C++, and must get the same bytes.
bool try_precomputed_bias(Trial& trial, Suite& suite) {
  const MatmulKind kind{Lane::kI8, trial.turn(2) == 0 ? 1 : trial.between(2, 70),
                        trial.lanes(1, 300), trial.lanes(1, 35), /*may_pack=*/false};
  const MatmulLoops* const loops = suite.select(&Backend::matmul, kind);
  if (loops == nullptr || loops->fold_bias == nullptr) return false;
  Matmul m{};
  m.depth = kind.depth;
  m.channel_count = kind.channels;
  m.weight_step = m.depth + trial.gap();
  m.weights = trial.elements(Lane::kI8, m.channel_count * m.weight_step);
  m.channels.input_zero_point = trial.zero_point(Lane::kI8);
  // Biases take any value, so some results wrap.
  if (!trial.one_in(4)) m.channels.bias = trial.elements(Lane::kI32, 4 * m.channel_count);
  Block biases{nullptr, nullptr, 1, 1, m.channel_count, 0, 0, 0, 0};
  trial.add_output(biases, Lane::kI32);
  if (!trial.start(Lane::kI8, m.depth)) return false;
  trial.note("depth=% weight_step=%", m.depth, m.weight_step);
  portable::precompute_bias(m, trial.copy_output());
  loops->fold_bias(m, biases.out);
  return true;
}

// The portable back end has no such micro-kernel, so the reference is written out here.
bool try_int16_outputs(Trial& trial, Suite& suite) {
  const MatmulKind kind{Lane::kI8,
                        trial.turn(2) == 0 ? 1 : trial.size(2, 9),
                        trial.lanes(1, 150),
                        trial.lanes(1, 70),
                        false,
                        false,
                        false,
                        /*int16_outputs=*/true};
  const MatmulLoops* const loops = suite.select(&Backend::matmul, kind);
  if (loops == nullptr || loops->multiply_to_int16 == nullptr) return false;
  Matmul m{};
  m.pixels = kind.pixels;
  m.depth = m.patch_step = m.weight_step = kind.depth;
  m.channel_count = kind.channels;
  m.out_step = (m.channel_count + trial.gap()) * kBytes<int16_t>;
  m.patches = trial.elements(Lane::kI8, m.pixels * m.depth);
  m.weights = trial.elements(Lane::kI8, m.channel_count * m.depth);
  uint8_t* const biases = trial.bytes(4 * m.channel_count);
  uint8_t* const patches = trial.aligned_bytes(room_for_patches(*loops, Lane::kI8, m));
  Block out{nullptr, nullptr, 1, m.pixels, m.channel_count, 0, 0, 0, m.out_step};
  trial.add_output(out, Lane::kI16);
  if (!trial.start(Lane::kI8, m.depth)) return false;
  const Multiplier multiplier = trial.usual_multiplier(-3);
  const auto shift = static_cast<int8_t>(multiplier.shift);
  for (int32_t i = 0; i < m.channel_count; ++i) store(biases, i, trial.between(-99999, 99999));
  m.channels.bias = trial.one_in(2) ? biases : nullptr;
  m.channels.multipliers = reinterpret_cast<const uint8_t*>(&multiplier.value);
  m.channels.shifts = &shift;
  m.channels.shrinks = true;
  m.channels.input_zero_point = trial.zero_point(Lane::kI8);
  m.channels.limits = range_of(Lane::kI16);
  trial.note("depth=% shift=%", m.depth, multiplier.shift);

  uint8_t* const expected = trial.copy_output();
  for (int32_t i = 0; i < m.pixels * m.channel_count; ++i) {
    const int32_t pixel = i / m.channel_count;
    const int32_t channel = i % m.channel_count;
    auto sum = portable::bias_of<int32_t>(m.channels, channel);
    for (int32_t k = 0; k < m.depth; ++k) {
      sum += (load<int8_t>(m.patches, pixel * m.depth + k) - m.channels.input_zero_point) *
             load<int8_t>(m.weights, channel * m.depth + k);
    }
    store(expected + pixel * m.out_step, channel,
          static_cast<int16_t>(saturated<int16_t>(rescale(sum, multiplier))));
  }
  m.out = out.out;
  im2col(trial, *loops, Lane::kI8, patches, m);
  loops->multiply_to_int16(m);
  return true;
}

}  // namespace

void check_matmuls(Suite& suite) {
  suite.check({"matmul", "precompute_bias", Lane::kI8, Lane::kI32},
              [&](Trial& trial) { return try_precomputed_bias(trial, suite); });
  suite.check({"matmul", "multiply_to_int16", Lane::kI8, Lane::kI16},
              [&](Trial& trial) { return try_int16_outputs(trial, suite); });
  constexpr Lane kElements[] = {Lane::kI8, Lane::kI16, Lane::kF32};
  for (const Lane element : kElements) {
    suite.check_weighted({"matmul", "multiply", element, element},
                         [&](Trial& trial) { return try_matmul(trial, suite, element); });
  }
}

}  // namespace tarn::check
