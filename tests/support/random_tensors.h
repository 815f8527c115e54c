// Tensors whose values make a wrong result show.
#pragma once

#include "support/bridge.h"
#include "support/random.h"

namespace tarn::test {

constexpr ref::Type kQuantizedTypes[] = {ref::Type::kInt8, ref::Type::kUint8, ref::Type::kInt16};

// A quantised type gets a range that all the activations cut.
ref::Format random_format(ref::Type type, Random& random);

// The same type, with a step about `ratio` times as large and another zero point.
ref::Format rescaled_format(const ref::Format& format, double ratio, Random& random);

ref::Activation random_activation(Random& random);

// Evenly spread over the type's range, or for float from -2 to 2.
ref::Tensor uniform_tensor(const ref::Format& format, const ref::Shape& shape, Random& random);

// In even noise, every large window has nearly the same maximum and the same mean. So this also
// makes rare spikes, slopes, ties, and the two ends of the range.
ref::Tensor patterned_tensor(const ref::Format& format, const ref::Shape& shape, Random& random);

// Values of which `terms` multiply to something that is neither zero nor out of range.
ref::Tensor factor_tensor(ref::Type type, const ref::Shape& shape, size_t terms, Random& random);

ref::Tensor constant_tensor(const ref::Format& format, const ref::Shape& shape, int64_t stored);
ref::Tensor float_tensor(const ref::Shape& shape, const std::vector<double>& values);
ref::Tensor integer_tensor(const ref::Format& format, const ref::Shape& shape,
                           const std::vector<int64_t>& values);

// Replaces a few, or nearly all, elements of a float tensor by NaN and infinities.
void sprinkle_non_finite(ref::Tensor& tensor, Random& random);

// Its sizes multiply to at most `most_elements`.
ref::Shape random_shape(int rank, int most_elements, Random& random);

}  // namespace tarn::test
