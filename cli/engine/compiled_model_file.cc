#include "engine/compiled_model_file.h"

#include "runner/compiled_model_file.h"

namespace tarn::cli {
namespace {

using board::Symbol;

static_assert(std::variant_size_v<aot::Meaning> == static_cast<size_t>(Symbol::Kind::kSignal) + 1);

Symbol symbol_for(const aot::Meaning& meaning) {
  Symbol symbol{static_cast<Symbol::Kind>(meaning.index()), {}};
  std::visit([&](const auto& request) { store(symbol.request, 0, request); }, meaning);
  return symbol;
}

}  // namespace

Bytes file_for_runner(const aot::Image& image) {
  constexpr size_t kAlignment = 16;  // What the runner gives the file.
  board::CompiledModelHeader header{image.needs, static_cast<int32_t>(image.dispatch.size()), 0, 0,
                                    0};
  Bytes file(sizeof header + image.dispatch.size() * sizeof(Symbol));
  for (int32_t i = 0; i < header.symbol_count; ++i) {
    store(file.data() + sizeof header, i, symbol_for(image.dispatch[i].meaning));
  }
  const auto append = [&file](const Bytes& part) {
    const size_t offset = round_up(file.size(), kAlignment);
    file.resize(offset);
    file.insert(file.end(), part.begin(), part.end());
    return static_cast<int32_t>(offset);
  };
  header.dispatch_offset = append(Bytes(image.dispatch.size() * kDispatchEntryBytes));
  header.program_offset = append(image.program);
  header.constants_offset = append(image.constants);
  store(file.data(), 0, header);
  return file;
}

}  // namespace tarn::cli
