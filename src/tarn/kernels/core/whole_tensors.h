// For kernels that take any number of whole tensors, and so get addresses in place of views.
#pragma once

#include "tarn/kernels/core/kernel.h"

namespace tarn {

// The start of such a kernel's parameters. Its own struct follows, and then an int32 for the size
// of each input and each output.
struct WholeTensorHeader {
  int32_t scratch_bytes = 0;  // Beyond the list of addresses.
  int32_t table_bytes = 0;
  uint8_t input_count = 0;
  uint8_t updated_count = 0;  // As in Layout.
  uint8_t output_count = 0;
  uint8_t own_bytes = 0;

  template <class Own>
  const Own& own() const {
    static_assert(alignof(Own) <= alignof(WholeTensorHeader));
    return *reinterpret_cast<const Own*>(this + 1);
  }
  int32_t address_bytes() const { return (input_count + output_count) * kAddressBytes; }
};

// What such a kernel works on. Tensors may lie at any address, but variables and the scratch are
// aligned.
class WholeTensors {
 public:
  WholeTensors(const WholeTensorHeader& header, const Operands& given)
      : operands(given), header_(header) {}

  uint8_t* input(int32_t index) const { return load<uint8_t*>(operands.scratch, index); }
  uint8_t* output(int32_t index = 0) const { return input(header_.input_count + index); }
  int32_t input_count() const { return header_.input_count; }
  int32_t output_count() const { return header_.output_count; }
  uint8_t* scratch() const { return operands.scratch + header_.address_bytes(); }

  const Operands& operands;

 private:
  const WholeTensorHeader& header_;
};

Layout whole_tensor_layout(const void* params);

template <class Own, void (*kRun)(const Own&, const WholeTensors&)>
constexpr Kernel whole_tensor_kernel() {
  return {whole_tensor_layout, nullptr,
          [](const void* params, const Operands& operands, const Work& /*work*/) {
            const auto& header = *static_cast<const WholeTensorHeader*>(params);
            kRun(header.own<Own>(), WholeTensors(header, operands));
            return Status{};
          }};
}

// Cuts a scratch into aligned arrays. With no scratch it only counts, so the compiler can size one
// by the very code that the kernel divides it with.
class ScratchArrays {
 public:
  explicit ScratchArrays(uint8_t* scratch = nullptr) : scratch_(scratch) {}

  template <class T = uint8_t>
  T* take(int64_t count) {
    const int64_t offset = bytes_;
    bytes_ = align_up(bytes_ + count * kBytes<T>, 8);
    return scratch_ == nullptr ? nullptr : reinterpret_cast<T*>(scratch_ + offset);
  }
  int64_t bytes() const { return bytes_; }

 private:
  uint8_t* scratch_;
  int64_t bytes_ = 0;
};

}  // namespace tarn
