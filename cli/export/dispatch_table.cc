// A micro-kernel has no name of its own. It is written as the request that gave it, to the same
// select function, which the device's compiler evaluates as a constant.
#include "export/dispatch_table.h"

#include <fmt/ranges.h>

#include "support/targets.h"

namespace tarn::cli {
namespace {

struct Request {
  const char* family;  // It names both the header and the select function.
  std::vector<std::string> fields;
};

std::string text(FoldOp op) { return fmt::format("FoldOp{{{}}}", static_cast<int>(op)); }
std::string text(MapOp op) { return fmt::format("MapOp{{{}}}", static_cast<int>(op)); }
std::string text(BinaryOp op) { return fmt::format("BinaryOp{{{}}}", static_cast<int>(op)); }
std::string text(UnaryOp op) { return fmt::format("UnaryOp{{{}}}", static_cast<int>(op)); }
std::string text(SignalOp op) { return fmt::format("SignalOp{{{}}}", static_cast<int>(op)); }
std::string text(Lane lane) { return fmt::format("Lane{{{}}}", static_cast<int>(lane)); }
std::string text(int32_t number) { return std::to_string(number); }
std::string text(bool flag) { return flag ? "true" : "false"; }

// Each of these names every field, so that a new one stops the build until it is written too.
Request request_for(const FoldKind& kind) {
  const auto& [op, element, accumulator] = kind;
  return {"fold", {text(op), text(element), text(accumulator)}};
}

Request request_for(const MapKind& kind) {
  const auto& [op, from, to] = kind;
  return {"map", {text(op), text(from), text(to)}};
}

Request request_for(const SearchKind& kind) {
  const auto& [op, element] = kind;
  return {"search", {text(op), text(element)}};
}

Request request_for(const BinaryKind& kind) {
  const auto& [op, first, second] = kind;
  return {"binary", {text(op), text(first), text(second)}};
}

Request request_for(const UnaryKind& kind) {
  const auto& [op, from, to] = kind;
  return {"unary", {text(op), text(from), text(to)}};
}

Request request_for(const SignalKind& kind) {
  const auto& [op, element] = kind;
  return {"signal", {text(op), text(element)}};
}

Request request_for(const MatmulKind& kind) {
  const auto& [element, pixels, depth, channels, may_pack, may_fold_bias, int16_weights,
               int16_outputs, bounded_sums, winograd, small_code, rectifies] = kind;
  return {"matmul",
          {text(element), text(pixels), text(depth), text(channels), text(may_pack),
           text(may_fold_bias), text(int16_weights), text(int16_outputs), text(bounded_sums),
           text(winograd), text(small_code), text(rectifies)}};
}

Request request_for(const DepthwiseKind& kind) {
  const auto& [element, taps, depth_multiplier, channels, line_length, stride_of_3x3, in_bands] =
      kind;
  return {"depthwise",
          {text(element), text(taps), text(depth_multiplier), text(channels), text(line_length),
           text(stride_of_3x3), text(in_bands)}};
}

struct EntryWriter {
  const Backend* backend;
  SourcePaths& headers;

  std::string operator()(std::monostate /*nothing*/) const { return "    nullptr"; }

  std::string operator()(aot::KernelNumber number) const {
    const aot::KernelName kernel = aot::name_of(number);
    headers.insert(kernel.header);
    return fmt::format("&{}", kernel.name);
  }

  template <class Kind>
  std::string operator()(const Kind& kind) const {
    const std::string& folder = find_built_in(*backend)->folder;
    const Request request = request_for(kind);
    headers.insert(fmt::format("tarn/backends/{}/{}.h", folder, request.family));
    return fmt::format("    {}::select_{}({{{}}}).loops", folder, request.family,
                       fmt::join(request.fields, ", "));
  }
};

}  // namespace

std::string format_dispatch_table(const aot::Image& image, SourcePaths* headers) {
  std::string lines;
  for (const aot::DispatchEntry& entry : image.dispatch) {
    lines +=
        fmt::format("    {},\n", std::visit(EntryWriter{entry.backend, *headers}, entry.meaning));
  }
  return lines.empty() ? "    nullptr,\n" : lines;  // An array can't be empty.
}

}  // namespace tarn::cli
