// From the oracle's types to Tarn's.
#pragma once

#include "reference/arithmetic.h"
#include "support/guarded_buffer.h"
#include "tarn/base/tensor.h"

namespace tarn::test {

namespace ref = ::reference;

Type to_tarn(ref::Type type);
Shape to_tarn(const ref::Shape& shape);
Quantization to_tarn(ref::Quantization quantization);
Activation to_tarn(ref::Activation activation);

ref::Shape dimensions_of(const Shape& shape);

// A tensor's elements as they lie in memory.
Bytes encode(const ref::Tensor& tensor);

// The tensor with the format and shape of `like` that `bytes` hold.
ref::Tensor decode(const Bytes& bytes, const ref::Tensor& like);

}  // namespace tarn::test
