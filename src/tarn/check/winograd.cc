// Trials of the micro-kernels for Winograd's transform.
#include "tarn/backends/portable/winograd.h"

#include "tarn/check/output_stage.h"
#include "tarn/check/suite.h"

namespace tarn::check {
namespace {

bool try_tiles(Trial& trial, Suite& suite) {
  constexpr int32_t kPixels = 4 * Winograd::kTiles;
  Winograd job{};
  job.depth = Winograd::kDepthMultiple * trial.size(1, 7);
  const int32_t end = trial.between(1, 2 * Winograd::kPanelChannels);
  const int32_t first = trial.between((end - 1) & -Winograd::kPanelChannels, end - 1);
  MatmulKind kind{Lane::kI8, kPixels, job.depth, end, /*may_pack=*/false};
  kind.winograd = true;
  const MatmulLoops* const loops = suite.select(&Backend::matmul, kind);
  if (loops == nullptr || loops->winograd == nullptr) return false;

  const int32_t count = Winograd::kPositions * job.depth;
  const uint8_t* const image = trial.elements(Lane::kI8, Winograd::kTiles * count);
  uint8_t* const inputs = trial.aligned_bytes(count * Winograd::kTiles * kBytes<int16_t>);
  uint8_t* const panel = trial.aligned_bytes(count * Winograd::kPanelChannels * kBytes<int16_t>);
  uint8_t* const room = trial.aligned_bytes(kBytes<Winograd::Sums>);
  const OutputStage stage(trial, Lane::kI8, end, 9 * job.depth, /*is_usual=*/true);
  Block out{nullptr, nullptr, 1, kPixels, end, 0, 0, 0, end + trial.gap()};
  trial.add_output(out, Lane::kI8);
  if (!trial.start(Lane::kI8, job.depth)) return false;
  stage.fill(trial);
  trial.note("depth=% first_channel=%", job.depth, first);
  job.channels = stage.channels();
  job.inputs = inputs;
  constexpr int32_t kLargestWeight = 9 * INT8_MAX;  // Once it is transformed.
  for (int32_t i = 0; i < count * Winograd::kPanelChannels; ++i) {
    store(panel, i, static_cast<int16_t>(trial.between(-kLargestWeight, kLargestWeight)));
  }
  job.panel = panel;

  auto& sums = *reinterpret_cast<Winograd::Sums*>(room);
  const auto compute = [&](const WinogradLoops& micro_kernels, uint8_t* pixels) {
    for (int32_t i = 0; i < kPixels; ++i)
      job.outputs[i / 4][i % 4] = pixels + i * out.out_pixel_step;
    memset(inputs, 0, count * Winograd::kTiles * sizeof(int16_t));
    for (int32_t tile = 0; tile < Winograd::kTiles; ++tile) {
      Winograd::Pixels own;
      for (int32_t i = 0; i < Winograd::kPositions; ++i)
        own[i] = image + (i * Winograd::kTiles + tile) * job.depth;
      micro_kernels.transform(job, own, inputs + tile * 2 * sizeof(int16_t));
    }
    memset(sums, 0, sizeof sums);
    micro_kernels.multiply(job, sums);
    micro_kernels.finish(job, sums, first, end);
  };
  compute(portable::kWinograd, trial.copy_output());
  compute(*loops->winograd, out.out);
  return true;
}

}  // namespace

void check_winograd(Suite& suite) {
  suite.check({"matmul", "winograd", Lane::kI8, Lane::kI8},
              [&](Trial& trial) { return try_tiles(trial, suite); });
}

}  // namespace tarn::check
