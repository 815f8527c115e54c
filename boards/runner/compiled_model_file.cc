#include "runner/compiled_model_file.h"

#include "tarn/api/any_schedule.h"
#include "tarn/kernels/list.h"

namespace tarn::board {
namespace {

#define TARN_ADDRESS_OF(kernel, header, Params) &(kernel),
constexpr const Kernel* kKernels[] = {TARN_EACH_KERNEL(TARN_ADDRESS_OF)};

template <class MicroKernel, class Kind>
const void* select(const Backend& backend, Offer<MicroKernel> (*Backend::*family)(const Kind&),
                   const Symbol& symbol) {
  static_assert(sizeof(Kind) <= sizeof symbol.request);
  Kind kind{};
  memcpy(&kind, symbol.request, sizeof kind);
  return Chooser(backend).choose(family, kind);
}

const void* address_of(const Symbol& symbol, const Backend& backend) {
  switch (symbol.kind) {
    case Symbol::Kind::kKernel: {
      const auto number = load<uint32_t>(symbol.request);
      return number < sizeof kKernels / sizeof(void*) ? kKernels[number] : nullptr;
    }
    case Symbol::Kind::kFold:
      return select(backend, &Backend::fold, symbol);
    case Symbol::Kind::kMap:
      return select(backend, &Backend::map, symbol);
    case Symbol::Kind::kSearch:
      return select(backend, &Backend::search, symbol);
    case Symbol::Kind::kBinary:
      return select(backend, &Backend::binary, symbol);
    case Symbol::Kind::kMatmul:
      return select(backend, &Backend::matmul, symbol);
    case Symbol::Kind::kDepthwise:
      return select(backend, &Backend::depthwise, symbol);
    case Symbol::Kind::kUnary:
      return select(backend, &Backend::unary, symbol);
    case Symbol::Kind::kSignal:
      return select(backend, &Backend::signal, symbol);
    default:
      return nullptr;
  }
}

}  // namespace

Status link_compiled_model(uint8_t* file, const Backend& backend, CompiledModel* model) {
  const auto& header = *reinterpret_cast<const CompiledModelHeader*>(file);
  const auto* const symbols = reinterpret_cast<const Symbol*>(&header + 1);
  auto* const dispatch = reinterpret_cast<const void**>(file + header.dispatch_offset);
  for (int32_t i = 0; i < header.symbol_count; ++i) {
    dispatch[i] = address_of(symbols[i], backend);
    if (dispatch[i] == nullptr && symbols[i].kind != Symbol::Kind::kNull) return kNoMicroKernel;
  }
  *model = with_any_schedule(file + header.program_offset, file + header.constants_offset, dispatch,
                             header.needs);
  const Program& program = *reinterpret_cast<const Program*>(model->program);
  for (const Stage& stage : program.stages()) {
    if ((stage.kind == StageKind::kRows && !TARN_STREAMING) ||
        (header.needs.worker_count != 1 && !TARN_WORKERS) ||
        (program.fast_memory_offset != 0 && !TARN_FAST_MEMORY)) {
      return {Code::kUnsupported, "this build has no support for the compiled model's schedule"};
    }
  }
  return {};
}

}  // namespace tarn::board
