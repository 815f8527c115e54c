#include "compare/comparison.h"

#include <algorithm>

namespace tarn::cli {

void Comparison::mark_layers() {
  constexpr double kGrowth = 2;
  constexpr double kManyClipped = 0.01;
  constexpr double kCancelled = 1e-4;
  // A layer that can't be judged passes on the error that reached it.
  std::vector<double> errors;
  for (ComparedLayer& layer : layers) {
    double before = 0;
    double signal_before = 0;
    bool reads_only_noise = !layer.sources.empty();
    for (const size_t source : layer.sources) {
      before = std::max(before, errors[source]);
      signal_before = std::max(signal_before, layers[source].difference.signal());
      reads_only_noise = reads_only_noise && layers[source].is_noise;
    }
    const Difference& difference = layer.difference;
    const double size = std::max(difference.signal(), difference.error());
    layer.is_noise = layer.float_index &&
                     (size < kCancelled * signal_before || (reads_only_noise && size < kCancelled));
    const bool is_judged = layer.float_index && !layer.is_noise;
    const double error = errors.emplace_back(is_judged ? difference.relative_error() : before);
    if (!is_judged) continue;
    layer.grows = error >= kNotableError && error >= kGrowth * before;
    // A few large values can do the harm too.
    layer.saturates = difference.clipped_share() >= kManyClipped ||
                      (error >= kNotableError && difference.clipped_error_share() >= 0.5);
  }
}

const ComparedLayer* Comparison::first_marked(bool ComparedLayer::*mark) const {
  const auto found = std::find_if(layers.begin(), layers.end(),
                                  [&](const ComparedLayer& layer) { return layer.*mark; });
  return found == layers.end() ? nullptr : &*found;
}

}  // namespace tarn::cli
