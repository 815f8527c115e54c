// The words that every public header shares: element types, shapes and quantisation.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace tarn {

enum class Type : uint8_t {
  kFloat32,
  kInt8,
  kUint8,
  kInt16,
  kInt32,
  kInt64,
  kBool,
  kUint32,
  kUint64,
  kComplex64  // Only between operators: never an input or an output.
};

constexpr int32_t size_of(Type type) {
  switch (type) {
    case Type::kInt16:
      return 2;
    case Type::kFloat32:
    case Type::kInt32:
    case Type::kUint32:
      return 4;
    case Type::kInt64:
    case Type::kUint64:
    case Type::kComplex64:
      return 8;
    default:
      return 1;
  }
}

// NumPy's name for the type.
const char* name_of(Type type);

// Whether the type's values stand for scale * (value - zero_point).
constexpr bool is_quantized(Type type) {
  return type == Type::kInt8 || type == Type::kUint8 || type == Type::kInt16;
}

// clang-format off
template <class T> struct TypeOf;
template <class T> struct TypeOf<const T> : TypeOf<T> {};
template <> struct TypeOf<float>   { static constexpr Type kValue = Type::kFloat32; };
template <> struct TypeOf<int8_t>  { static constexpr Type kValue = Type::kInt8; };
template <> struct TypeOf<uint8_t> { static constexpr Type kValue = Type::kUint8; };
template <> struct TypeOf<int16_t> { static constexpr Type kValue = Type::kInt16; };
template <> struct TypeOf<int32_t> { static constexpr Type kValue = Type::kInt32; };
template <> struct TypeOf<int64_t> { static constexpr Type kValue = Type::kInt64; };
template <> struct TypeOf<bool>    { static constexpr Type kValue = Type::kBool; };
template <> struct TypeOf<uint32_t> { static constexpr Type kValue = Type::kUint32; };
template <> struct TypeOf<uint64_t> { static constexpr Type kValue = Type::kUint64; };
// clang-format on

constexpr int32_t kMaxRank = 8;

// No tensor and no arena is larger, so that sizes and offsets fit 32 bits on every machine.
constexpr int32_t kMaxBytes = int32_t{1} << 30;

// Dimensions, outermost first: Shape{1, 32, 20, 3}. Shape{} is a scalar.
struct Shape {
  int32_t rank = 0;
  int32_t dims[kMaxRank] = {};

  constexpr Shape() = default;
  template <class... Rest>
  constexpr Shape(int32_t first, Rest... rest)
      : rank(1 + sizeof...(rest)), dims{first, static_cast<int32_t>(rest)...} {}

  constexpr int32_t operator[](int32_t axis) const { return dims[axis]; }

  // The number of elements. It is -1 if the rank or a dimension is out of range, or if the
  // dimensions that aren't zero multiply to more than kMaxBytes.
  int32_t count() const;
};

bool operator==(const Shape& a, const Shape& b);
inline bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

// real value = scale * (stored value - zero_point)
struct Quantization {
  float scale = 1.0F;
  int32_t zero_point = 0;
};

struct TensorInfo {
  const char* name = "";
  Type type = Type::kFloat32;
  Shape shape;
  Quantization quantization;  // Meaningful where is_quantized(type).
  size_t bytes = 0;
  // Bit i is set if the model leaves the size of axis i open: see Options::input_shapes.
  uint8_t free_axes = 0;
};

// The clamp that an operator applies to its result. The values are those of the .tflite format.
enum class Activation : uint8_t { kNone, kRelu, kReluMinus1To1, kRelu6 };

enum class Padding : uint8_t { kSame, kValid };

// Bytes that the caller lends to Tarn, at any alignment.
struct Memory {
  void* data = nullptr;
  size_t bytes = 0;
};

}  // namespace tarn
