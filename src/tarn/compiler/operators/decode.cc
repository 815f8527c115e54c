// TFLM_DECODE. Each output has two inputs: its stream, and a header that its table follows.
#include "tarn/compiler/operators/list.h"
#include "tarn/compiler/operators/whole_tensor_step.h"
#include "tarn/kernels/core/axis.h"
#include "tarn/kernels/movement/decompress.h"

namespace tarn::ops {
namespace {

struct Header {
  uint8_t compression;
  uint8_t version;
  uint8_t reserved[2];
  uint8_t compression_version;
  uint8_t widths;
  uint8_t channel_stride;
};

constexpr int32_t kNoAxis = 15;

int32_t quantized_axis(const Tensor& tensor) {
  return tensor.scales.size > 1 ? tensor.quantized_dimension : kNoAxis;
}

Status set_channels(Operation& op, int32_t axis, DecompressParams& p) {
  const Shape& shape = op.output.shape;
  p.run = p.count;
  if (axis == kNoAxis) return {};
  if (axis < 0 || axis >= shape.rank) {
    return op.fail(Code::kInvalidModel, "the channels' axis % is out of range for %", axis, shape);
  }
  p.channels = shape[axis];
  p.run = extent_around(shape, axis).channels;
  return {};
}

// Newer tools write the axis in the header. Older ones leave a 0 there, and mean that of the
// scales. Where those differ, the number of tables tells which is meant.
int32_t axis_of_tables(const Tensor& output, const Header& header, int32_t table_count) {
  const int32_t stated = header.widths >> 4;
  if (stated != 0 || header.channel_stride == 0) return stated;
  const int32_t tables = table_count / header.channel_stride;
  const int32_t last = max(output.shape.rank - 1, int32_t{0});
  if (tables == max(output.scales.size, int32_t{1})) return quantized_axis(output);
  if (tables == output.shape[0]) return 0;
  return tables == output.shape[last] ? last : quantized_axis(output);
}

Status read_look_up(Operation& op, const Header& header, DecompressParams& p) {
  p.bits = header.widths & 7;
  p.channel_stride = header.channel_stride;
  TARN_TRY(set_channels(op, axis_of_tables(op.output, header, p.table_count), p));
  if (p.bits != 0 && int64_t{p.channels - 1} * p.channel_stride <= p.table_count) return {};
  return op.fail(Code::kInvalidModel, "the look-up tables of '%' are damaged", op.output.name);
}

Status read_huffman(Operation& op, const Header& header, int32_t table_bytes, DecompressParams& p) {
  p.bits = (header.widths >> 4) + 1;
  p.entry_bytes = (header.widths & 1) != 0 ? 4 : 2;
  p.table_count = table_bytes / p.entry_bytes;
  if (2 * p.element_bytes <= p.entry_bytes) return {};
  return op.fail(Code::kUnsupported, "% can't come from Huffman tables of % bits", op.output.type,
                 8 * p.entry_bytes);
}

// Gives the zero points in `per_channel`, if there are several.
Status read_pruning(Operation& op, DecompressParams& p, const uint8_t** per_channel) {
  const Tensor& output = op.output;
  p.bits = 1;
  p.zero_point = static_cast<int8_t>(output.quantization().zero_point);
  bool has_any = false;
  for (int32_t i = 0; i < output.zero_points.size; ++i) has_any |= output.zero_points[i] != 0;
  if (!has_any || output.zero_points.size == 1) return set_channels(op, kNoAxis, p);
  TARN_TRY(set_channels(op, quantized_axis(output), p));
  *per_channel = output.zero_points.data;
  if (output.zero_points.size == p.channels) return {};
  return op.fail(Code::kInvalidModel, "'%' has % zero points for % channels", output.name,
                 output.zero_points.size, p.channels);
}

Status read_format(Operation& op, DecompressParams& p, const uint8_t** zero_points) {
  const Tensor& stream = op.inputs[0];
  const Tensor& table = op.inputs[1];
  if (stream.data == nullptr || table.data == nullptr || table.bytes() < kCompressionHeaderBytes) {
    return op.fail(Code::kInvalidModel, "its inputs must be constants, and every second a header");
  }
  const auto header = load<Header>(table.data);
  p.compression = static_cast<Compression>(header.compression);
  if (p.compression > Compression::kPruned || header.version != 1 ||
      header.compression_version != 1) {
    return op.fail(Code::kUnsupported,
                   "compression type % in version %.% is not supported: Tarn has version 1.1 of "
                   "look-up tables, Huffman codes and pruning",
                   header.compression, header.version, header.compression_version);
  }
  const int32_t table_bytes = table.bytes() - kCompressionHeaderBytes;
  p.count = op.output.shape.count();
  p.stream_bytes = stream.bytes();
  p.element_bytes = p.entry_bytes = static_cast<uint8_t>(size_of(op.output.type));
  p.table_count = table_bytes / p.entry_bytes;
  if (p.compression == Compression::kHuffman) return read_huffman(op, header, table_bytes, p);
  return p.compression == Compression::kLookUp ? read_look_up(op, header, p)
                                               : read_pruning(op, p, zero_points);
}

Status decode_output(Operation& op) {
  DecompressParams p;
  const uint8_t* zero_points = nullptr;
  TARN_TRY(read_format(op, p, &zero_points));
  const auto expand = [&](uint8_t* out) {
    return decompress(p, op.inputs[0].data, op.inputs[1].data + kCompressionHeaderBytes,
                      zero_points, out);
  };
  if (!expand(nullptr)) {
    return op.fail(Code::kInvalidModel, "the compressed data of '%' is damaged or too short",
                   op.output.name);
  }
  AheadOfTime* const host = op.graph.ahead_of_time();
  const bool expands = host != nullptr && host->expands_weights;
  if (uint8_t* const room = expands ? host->room_for_constant(op.output.bytes()) : nullptr) {
    expand(room);
    Tensor constant = op.output;
    op.set_constant(&constant, room);
    op.emit_alias(constant);
    op.chooser.set_method("expanded when compiled");
    return {};
  }
  if (zero_points != nullptr) p.zero_points = op.keep_constant(zero_points, 8 * p.channels);
  const Shape shape = op.output.shape;
  WholeTensorStep step(op);
  step.reads(op.inputs[0]);
  step.reads(op.inputs[1]);
  step.writes(op.output.type, shape);
  step.emit(kDecompressKernel, p);
  return step.finish("expanded in the arena");
}

}  // namespace

Status decode(Operation& op) {
  const int32_t count = op.stored.outputs.size;
  if (op.input_count != 2 * count) {
    return op.fail(Code::kInvalidModel, "it has % inputs, but takes two for each of its % outputs",
                   op.input_count, count);
  }
  for (int32_t i = 0; i < count; ++i) {
    TARN_TRY(i == 0 ? op.read_output() : op.next_output());
    op.inputs[0] = op.inputs[1] = {};
    TARN_TRY(op.read_input(2 * i, &op.inputs[0]));
    TARN_TRY(op.read_input(2 * i + 1, &op.inputs[1]));
    TARN_TRY(decode_output(op));
  }
  return op.finish_output();
}

}  // namespace tarn::ops
