// What the fuzzers of the command's input files share: each parses a file, and then turns it into
// tensors of every type.
#pragma once

#include "fuzz/require.h"
#include "inputs/converters.h"
#include "support/text.h"

namespace tarn::fuzz {

inline cli::ByteSpan span_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Runs `work`, which may refuse only with a message that is safe to show.
template <class Work>
void allow_refusal(Work work) {
  try {
    work();
  } catch (const cli::Refusal& refusal) {
    const std::string message = refusal.what();
    require(!message.empty() && cli::printable(message) == message, "a refusal is printable",
            cli::printable(message).c_str());
  }
}

using Converter = cli::Bytes(cli::ByteSpan, const cli::Conversion&);

// The file's length picks the type, so that one run stays quick and a mutation reaches the others.
inline void convert(Converter converter, cli::ByteSpan file, const std::vector<size_t>& dims,
                    const cli::InputOptions& options) {
  constexpr Type kTypes[] = {Type::kFloat32, Type::kInt8,  Type::kUint8, Type::kInt16,
                             Type::kInt32,   Type::kInt64, Type::kBool};
  TensorInfo tensor;
  tensor.type = kTypes[file.size() % std::size(kTypes)];
  if (is_quantized(tensor.type)) tensor.quantization = {file.size() % 2 == 0 ? 1 : 0.01F, 0};
  for (const size_t dim : dims) tensor.shape.dims[tensor.shape.rank++] = static_cast<int32_t>(dim);
  tensor.bytes = tensor.shape.count() * size_of(tensor.type);
  allow_refusal([&] {
    cli::Notes notes;
    require(converter(file, {tensor, tensor, options, notes}).size() == tensor.bytes,
            "a conversion fills its tensor");
    for (const std::string& note : notes) {
      require(cli::printable(note) == note, "a note is printable");
    }
  });
}

}  // namespace tarn::fuzz
