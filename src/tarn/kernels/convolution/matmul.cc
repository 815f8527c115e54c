#include "tarn/kernels/convolution/matmul.h"

#include "tarn/backends/portable/copy.h"

namespace tarn {
namespace {

// Patches should stay in the first-level cache beside a panel of weights.
constexpr int32_t kMaxPatchBytes = 16384;
// Small patches may always take this much, since their pixels share the cost of a call.
constexpr int32_t kSmallPatchBytes = 1536;

// Keeps the padded and widened sizes that follow from a layer within 32 bits.
constexpr int32_t kMaxDepth = 1 << 22;
constexpr int64_t kMaxPackedWeights = 1 << 26;

void pack_panels(const MatmulParams& m, const MatmulLoops& micro_kernel,
                 const TableSources& sources, Matmul& panel, uint8_t* tables) {
  // Panels hold their channels' multipliers, so each needs a table only while it is packed.
  uint8_t table[kMaxPanelChannels * Requantization::kMaxTableBytesEach];
  const Range channels{0, m.requantization.channel_count};
  for (int32_t first = 0; first < channels.end; first += micro_kernel.panel_channels) {
    const Requantization part =
        m.requantization.part(channels.piece(first, micro_kernel.panel_channels));
    part.fill_table(sources.constants, table);
    panel.weights = sources.weights + first * panel.weight_step;
    panel.channel_count = part.channel_count;
    panel.channels = part.channels_from(0, sources.constants, table);
    micro_kernel.pack(panel, tables);
    tables += m.panel_bytes;
  }
}

void fill_tables(const TableSources& sources, uint8_t* tables) {
  const auto& m = *static_cast<const MatmulParams*>(sources.params);
  const auto& micro_kernel = *static_cast<const MatmulLoops*>(sources.micro_kernel);
  Matmul all{};
  all.depth = m.depth;
  all.weight_step = m.depth * size_of(m.requantization.element);
  if (m.is_packed()) return pack_panels(m, micro_kernel, sources, all, tables);

  uint8_t* const table = tables + m.precomputed_bias_bytes();
  m.requantization.fill_table(sources.constants, table);
  all.weights = sources.weights;
  if (!kSmallCode && m.transposes_weights) {
    uint8_t* const transposed = tables + m.transposed_weights_offset();
    transpose_weights(sources.weights, m.depth, m.requantization.channel_count, transposed);
    all.weights = transposed;
  }
  if (!m.precomputes_bias) return;
  all.channel_count = m.requantization.channel_count;
  all.channels = m.requantization.channels_from(0, sources.constants, table);
  micro_kernel.fold_bias(all, tables);
}

}  // namespace

void transpose_weights(const uint8_t* from, int32_t depth, int32_t channels, uint8_t* to) {
  portable::copy_pixels({from, to, channels, depth, 1, 1, channels, depth, 1}, 1);
}

Status MatmulParams::prepare(MatmulKind kind, bool input_is_patches, int32_t scratch_limit,
                             Chooser& chooser, const MatmulLoops** micro_kernel) {
  depth = kind.depth;
  if (depth > kMaxDepth) {
    return {Code::kUnsupported, "one output has too many weights: the limit is 4,194,304"};
  }
  if (kSmallCode || (int64_t{depth} + 64) * (kind.channels + 64) > kMaxPackedWeights) {
    kind.may_pack = false;
  }
  *micro_kernel = chooser.choose(&Backend::matmul, kind);
  if (*micro_kernel == nullptr) return kNoMicroKernel;
  const MatmulLoops& k = **micro_kernel;
  patch = k.patch;
  depth_multiple_log2 = static_cast<uint8_t>(floor_log2(k.depth_multiple));
  precomputes_bias = k.fold_bias != nullptr;
  if (!kSmallCode && k.pack != nullptr) {
    panel_channels_log2 = static_cast<uint8_t>(floor_log2(k.panel_channels));
    panel_bytes = padded_depth(depth) * k.panel_row_bytes + k.panel_extra_bytes;
  }
  constexpr const char* kMethods[2][2] = {{"im2col, weights in place", "im2col, packed weights"},
                                          {"weights in place", "packed weights"}};
  if (TARN_MESSAGES) chooser.set_method(kMethods[input_is_patches][is_packed()]);

  if (input_is_patches && patch == requantization.element && k.depth_multiple == 1) {
    patch_count = 0;
    return {};
  }
  if (!kSmallCode && k.enough_pixels != 0) {
    scratch_limit = min(scratch_limit, max(k.enough_pixels * patch_bytes(depth), kSmallPatchBytes));
  }
  has_plain_patches = kPacksPatches && k.pack_patches != nullptr && !input_is_patches;
  const int32_t room =
      min(scratch_limit, kMaxPatchBytes) - (gathers_plainly() ? gathered_bytes() : 0);
  const int32_t blocks = max(room / (patch_bytes(depth) * k.pixel_block), int32_t{1});
  patch_count = static_cast<int16_t>(clamp(kind.pixels, int32_t{1}, blocks * k.pixel_block));
  return {};
}

void MatmulParams::describe(Layout& layout) const {
  requantization.describe_weights({1, requantization.channel_count, depth}, layout);
  layout.scratch_bytes = scratch_bytes();
  layout.table_bytes = precomputed_bias_bytes() + requantization.table_bytes();
  if (!kSmallCode && transposes_weights) {
    layout.table_bytes = transposed_weights_offset() + depth * requantization.channel_count;
  }
  if (is_packed()) {
    layout.table_bytes =
        (((requantization.channel_count - 1) >> panel_channels_log2) + 1) * panel_bytes;
  }
}

void MatmulParams::clear_patches(uint8_t* patches, int32_t bytes) const {
  portable::fill_bytes(patches, padding_byte(gathered(), requantization.input_zero_point), bytes);
}

Matmul MatmulParams::product(const Operands& operands, Range channels, Range reduction) const {
  const bool packed = is_packed();
  const int32_t skip = packed ? channels.begin & ((1 << panel_channels_log2) - 1) : 0;
  const int32_t stride = packed ? panel_bytes : operands.inputs[1].column_stride;
  const uint8_t* weights = packed
                               ? operands.tables + (channels.begin >> panel_channels_log2) * stride
                               : operands.inputs[1].at(0, channels.begin, reduction.begin);
  Matmul m;  // With a list of values, compilers would call memset first.
  m.weights = weights;
  m.depth = reduction.size();
  m.channel_count = channels.size();
  m.weight_step = stride;
  if (!kSmallCode && transposes_weights) {
    m.weights = operands.tables + transposed_weights_offset() + channels.begin * depth;
    m.weight_step = depth;
  }
  m.skip = skip;
  m.raw_sums = false;
  m.channels = requantization.channels_from(packed ? 0 : channels.begin, operands.constants,
                                            operands.tables + precomputed_bias_bytes());
  if (precomputes_bias) m.channels.bias = operands.tables + 4 * channels.begin;
  requantization.use_fed_bias(operands, channels.begin, &m.channels);
  return m;
}

void MatmulParams::multiply(Matmul& product, const uint8_t* inputs, int32_t pixels, int32_t stride,
                            const Operands& operands) const {
  const auto& micro_kernel = operands.micro_kernel<MatmulLoops>();
  uint8_t* const scratch = operands.scratch;
  if (patch_count == 0) {
    product.patches = inputs;
    product.patch_step = stride;
    product.pixels = pixels;
    return micro_kernel.multiply(product);
  }
  product.patches = scratch;
  product.patch_step = patch_bytes(product.depth);
  const bool packs = kPacksPatches && micro_kernel.pack_patches != nullptr;
  const bool is_padded = padded_depth(product.depth) != product.depth;
  if (is_padded && !packs)
    clear_patches(scratch, min<int32_t>(pixels, patch_count) * product.patch_step);
  const bool is_one_run =
      !packs && !is_padded && stride == product.depth * size_of(requantization.element);
  for (;;) {
    product.pixels = min<int32_t>(pixels, patch_count);
    Block block{inputs, scratch, 1, product.pixels,    product.depth,
                0,      stride,  0, product.patch_step};
    if (is_one_run) {
      block.lanes *= block.pixels;
      block.pixels = 1;
    }
    (packs ? micro_kernel.pack_patches : micro_kernel.gather)(block,
                                                              requantization.input_zero_point);
    micro_kernel.multiply(product);
    pixels -= patch_count;
    if (pixels <= 0) return;
    inputs += patch_count * stride;
    product.out += patch_count * product.out_step;
  }
}

constexpr TableFiller kMatmulTables{fill_tables};

}  // namespace tarn
