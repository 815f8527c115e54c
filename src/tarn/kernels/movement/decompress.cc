#include "tarn/kernels/movement/decompress.h"

namespace tarn {
namespace {

// Past the end it gives zeros.
class BitReader {
 public:
  BitReader(const uint8_t* stream, int32_t bytes) : next_(stream), bytes_left_(bytes) {}

  // From 1 to 16 bits.
  TARN_INLINE int32_t peek(int32_t count) {
    for (; held_ < count; held_ += 8, --bytes_left_) {
      buffer_ = buffer_ << 8 | (bytes_left_ > 0 ? *next_++ : 0);
    }
    return static_cast<int32_t>(buffer_ >> (held_ - count)) & ((1 << count) - 1);
  }
  // At most what was last peeked.
  TARN_INLINE void skip(int32_t count) { held_ -= count; }
  TARN_INLINE int32_t take(int32_t count) {
    const int32_t bits = peek(count);
    skip(count);
    return bits;
  }

  bool has_overrun() const { return bytes_left_ < 0 && held_ < -8 * int64_t{bytes_left_}; }

 private:
  const uint8_t* next_;
  int32_t bytes_left_;
  uint32_t buffer_ = 0;
  int32_t held_ = 0;
};

// For the two kinds whose elements are entries of the table. T is any type of their size.
template <class T>
bool copy_entries(const DecompressParams& params, const uint8_t* stream, const uint8_t* table,
                  const uint8_t* zero_points, uint8_t* out) {
  const DecompressParams p = params;
  BitReader bits(stream, p.stream_bytes);
  const bool is_pruned = p.compression == Compression::kPruned;
  int32_t next_entry = 0;
  for (int32_t i = 0, channel = 0; i < p.count; channel = (channel + 1) % p.channels) {
    const int64_t zero =
        zero_points == nullptr ? p.zero_point : load<int64_t>(zero_points, channel);
    const int32_t first_entry = channel * p.channel_stride;
    for (const int32_t end = i + p.run; i < end; ++i) {
      const int32_t code = bits.take(p.bits);
      auto value = static_cast<T>(zero);
      if (!is_pruned || code != 0) {
        const int32_t entry = is_pruned ? next_entry++ : first_entry + code;
        if (entry >= p.table_count) return false;
        value = load<T>(table, entry);
      }
      if (out != nullptr) store(out, i, value);
    }
  }
  return true;
}

// An entry's top bit says that it is a symbol, and the next four count bits. A symbol uses that
// many of those that found it. Any other entry uses them all, and looks at one more than its count
// to index a table that starts as far after it as its low bits say.
template <class Entry>
bool follow_codes(const DecompressParams& params, const uint8_t* stream, const uint8_t* table,
                  uint8_t* out) {
  constexpr int32_t kValueBits = 8 * sizeof(Entry) - 5;
  const DecompressParams p = params;
  BitReader bits(stream, p.stream_bytes);
  for (int32_t i = 0; i < p.count; ++i) {
    int32_t at = 0;
    for (int32_t width = p.bits;;) {
      at += bits.peek(width);
      if (at >= p.table_count || bits.has_overrun()) return false;
      const auto entry = load<Entry>(table, at);
      const auto value = static_cast<int32_t>(entry & ((1 << kValueBits) - 1));
      const auto count = static_cast<int32_t>(entry >> kValueBits & 15);
      if (entry >> (kValueBits + 4) != 0) {
        bits.skip(min(count, width));
        if (out == nullptr) break;
        p.element_bytes == 1 ? store(out, i, static_cast<uint8_t>(value))
                             : store(out, i, static_cast<uint16_t>(value));
        break;
      }
      bits.skip(width);
      width = count + 1;
      at += value;
    }
  }
  return !bits.has_overrun();
}

// The compiler has checked it.
void run(const DecompressParams& p, const WholeTensors& tensors) {
  decompress(p, tensors.input(0), tensors.input(1) + kCompressionHeaderBytes,
             p.zero_points == DecompressParams::kNone ? nullptr
                                                      : tensors.operands.constants + p.zero_points,
             tensors.output());
}

}  // namespace

bool decompress(const DecompressParams& p, const uint8_t* stream, const uint8_t* table,
                const uint8_t* zero_points, uint8_t* out) {
  const bool is_huffman = p.compression == Compression::kHuffman;
  // This also bounds the time by the size of the file.
  if (int64_t{p.count} * (is_huffman ? 1 : p.bits) > int64_t{8} * p.stream_bytes) return false;
  if (is_huffman) {
    return (p.entry_bytes == 2 ? follow_codes<uint16_t> : follow_codes<uint32_t>)(p, stream, table,
                                                                                  out);
  }
  const auto copy = p.element_bytes == 1   ? copy_entries<uint8_t>
                    : p.element_bytes == 2 ? copy_entries<uint16_t>
                    : p.element_bytes == 4 ? copy_entries<uint32_t>
                                           : copy_entries<uint64_t>;
  return copy(p, stream, table, zero_points, out);
}

constexpr Kernel kDecompressKernel = whole_tensor_kernel<DecompressParams, run>();

}  // namespace tarn
