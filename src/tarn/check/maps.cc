// Trials of the maps: rescaling, division, clamping and changes of type.
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

constexpr int32_t kMaxLaneCount = 4;

constexpr const char* kNames[] = {"clamp",       "divide",     "truncate", "requantize", "leaky",
                                  "scale",       "root",       "quantize", "dequantize", "product",
                                  "divide_each", "scale_each", "root_each"};

// The operation that a variant with a count for each lane is based on.
MapOp plain(MapOp op) {
  if (op == MapOp::kDivideEach) return MapOp::kDivide;
  if (op == MapOp::kScaleEach) return MapOp::kScale;
  return op == MapOp::kRootEach ? MapOp::kRoot : op;
}

// A call's parameters, and the inputs that its contract allows.
struct Setting {
  MapParams params;
  ClampRange units;  // An integer input is from units.low to units.high, times `scale`.
  int32_t scale = 1;
};

// The most terms whose sum fits the input.
int32_t most_count(const MapKind& kind) {
  const bool wide_output = size_of(kind.to) > 1;
  if (kind.from == Lane::kI16) return kind.op == MapOp::kDivideEach ? 128 / kMaxLaneCount : 128;
  if (kind.op == MapOp::kDivideEach) return (wide_output ? 16 : 2048) / kMaxLaneCount;
  return wide_output && kind.from == Lane::kI32 ? 65000 : 1000000;
}

void choose_rescaling(Trial& trial, const MapKind& kind, Setting& s) {
  const int32_t in_bits = size_of(kind.from) <= 2 ? 8 * size_of(kind.from) : trial.between(8, 31);
  if (size_of(kind.from) > 2) s.units = {-(1 << (in_bits - 1)), (1 << (in_bits - 1)) - 1};
  s.params.offset = trial.one_in(3) ? 0 : trial.between(s.units.low, s.units.high);
  s.params.multiplier = trial.multiplier(8 * size_of(kind.to) - in_bits);
  s.params.below_zero = trial.multiplier(-2);
  if (trial.one_in(4)) s.params.below_zero.value = -s.params.below_zero.value;
  // A mean's multiplier is not normalised.
  if (kind.op == MapOp::kRequantize && trial.one_in(3)) s.params.multiplier.value >>= 1;
  if (kind.op == MapOp::kRequantize && trial.one_in(20)) {
    s.params.multiplier.shift = trial.between(-50, 40);
  }
}

Setting choose_setting(Trial& trial, const MapKind& kind) {
  Setting s{{}, range_of(kind.from)};
  MapParams& p = s.params;
  p.zero_point = trial.zero_point(kind.to);
  p.limits = trial.limits(kind.to, p.zero_point);
  p.count = trial.length(min(most_count(kind), int32_t{60}));
  p.factor = static_cast<float>(trial.between(1, 200)) / 128;
  p.divisor = 0.5F;
  switch (plain(kind.op)) {
    case MapOp::kDivide:
    case MapOp::kTruncate:
      if (trial.one_in(4)) p.count = trial.between(1, most_count(kind));
      s.units = range_of(kind.to);
      s.scale = p.count;
      break;
    case MapOp::kRequantize:
      choose_rescaling(trial, kind, s);
      break;
    case MapOp::kLeaky:
      if (kind.to != Lane::kF32) choose_rescaling(trial, kind, s);
      // A float one is never clamped.
      if (kind.to == Lane::kF32) {
        p.limits = {kMinusInfinityBits, kInfinityBits};
      }
      break;
    case MapOp::kScale:
      p.factor = 1 / static_cast<float>(p.count);
      break;
    case MapOp::kRoot:
      s.units = {0, 255 * 255};
      s.scale = p.count;
      break;
    case MapOp::kQuantize:
      p.factor = trial.one_in(2) ? 0.5F : p.factor / 16;  // Quarters over a half give ties.
      break;
    case MapOp::kDequantize:
      p.offset = trial.zero_point(kind.from);
      break;
    default:
      break;
  }
  return s;
}

void fill_input(Trial& trial, const MapKind& kind, const Setting& s, uint8_t* in, int32_t bytes) {
  const int32_t count = bytes / size_of(kind.from);
  const bool root = plain(kind.op) == MapOp::kRoot;
  if (kind.from == Lane::kF32) {
    for (int32_t i = 0; i < count && root; ++i) store(in, i, __builtin_fabsf(load<float>(in, i)));
    if (trial.one_in(6)) trial.sprinkle_nans(in, bytes);
  } else if (kind.from == Lane::kF64) {
    for (int32_t i = 0; i < count && root; ++i) store(in, i, __builtin_fabs(load<double>(in, i)));
  } else if (kind.from != Lane::kScaled) {
    for (int32_t i = 0; i < count; ++i) {
      const int32_t end = trial.one_in(2) ? s.units.low : s.units.high;
      const int32_t units = trial.one_in(10) ? end : trial.between(s.units.low, s.units.high);
      const int32_t rest = trial.one_in(4) ? s.scale / 2 : trial.between(0, s.scale - 1);
      store_integer(in + i * size_of(kind.from), kind.from,
                    int64_t{units} * s.scale + (units == s.units.high ? 0 : rest));
    }
  }
}

// Chooses each lane's count, and maps the lanes one at a time with the plain operation.
void map_each_lane(Trial& trial, const MapKind& kind, const MapLoop& loop, Block block,
                   const MapParams& params, uint8_t* shares) {
  const int32_t lanes = block.lanes;
  block.lanes = 1;
  for (int32_t lane = 0; lane < lanes; ++lane) {
    const int32_t times = trial.between(1, kMaxLaneCount);
    store(shares, lane, 1 / static_cast<float>(times));
    MapParams own = params;
    own.count *= times;
    if (kind.op == MapOp::kScaleEach) own.factor = 1 / static_cast<float>(own.count);
    loop.map(block, own);
    block.in += size_of(kind.from);
    block.out += size_of(kind.to);
  }
}

bool try_map(Trial& trial, const MapKind& kind, const MapLoop& tuned, const MapLoop& portable) {
  Setting setting = choose_setting(trial, kind);
  MapParams& p = setting.params;
  Block block = trial.block(100, kind.from, kind.to);
  const bool in_place = size_of(kind.from) == size_of(kind.to) && trial.one_in(3);
  if (in_place) {
    block.in_row_step = block.out_row_step;
    block.in_pixel_step = block.out_pixel_step;
  }
  trial.add_output(block, kind.to);
  const int32_t in_bytes =
      span_of(block, block.in_row_step, block.in_pixel_step, block.lanes * size_of(kind.from));
  uint8_t* const in = in_place ? block.out : trial.bytes(in_bytes);
  uint8_t* const shares =
      kind.op == plain(kind.op) ? nullptr : trial.aligned_bytes(4 * block.lanes);
  // Making up an input costs about as much as this many terms.
  constexpr int32_t kTerms = 12;
  if (!trial.start(kind.to == Lane::kF32 ? kind.to : kind.from, kTerms)) return false;
  trial.fill(in, kind.from, in_bytes);
  fill_input(trial, kind, setting, in, in_bytes);
  block.in = in;
  trial.note("count=% offset=% multiplier=%,% below_zero=%,% zero_point=% limits=%,% in_place=%",
             p.count, p.offset, p.multiplier.value, p.multiplier.shift, p.below_zero.value,
             p.below_zero.shift, p.zero_point, p.limits.low, p.limits.high, in_place);

  Block reference = block;
  reference.out = trial.copy_output();
  if (shares == nullptr) {
    portable.map(reference, p);
  } else {
    map_each_lane(trial, kind, portable, reference, p, shares);
    p.lane_shares = shares;
  }
  tuned.map(block, p);
  return true;
}

}  // namespace

void check_maps(Suite& suite) {
  static_assert(sizeof kNames / sizeof *kNames == static_cast<int>(MapOp::kRootEach) + 1);
  for (int op = 0; op <= static_cast<int>(MapOp::kRootEach); ++op) {
    for (const Lane from : kLanes) {
      for (const Lane to : kLanes) {
        const MapKind kind{static_cast<MapOp>(op), from, to};
        const MapLoop* portable =
            select_reference(&Backend::map, MapKind{plain(kind.op), from, to});
        const MapLoop* tuned = portable == nullptr ? nullptr : suite.select(&Backend::map, kind);
        if (tuned == nullptr) continue;
        suite.check({"map", kNames[op], from, to},
                    [&](Trial& trial) { return try_map(trial, kind, *tuned, *portable); });
      }
    }
  }
}

}  // namespace tarn::check
