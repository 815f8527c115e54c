#include "engine/board_model.h"

#include "engine/compiled_model_file.h"
#include "engine/firmware.h"
#include "engine/firmware_build.h"
#include "engine/reply_reader.h"

namespace tarn::cli {

BoardModel::BoardModel(Settings settings)
    : settings_(std::move(settings)),
      request_(request_for(settings_)),
      model_(read_model(settings_)),
      survey_(survey_model(model_, settings_)) {
  if (settings_.compiled) compiled_ = file_for_runner(survey_.compilation->image);
  uint64_t output_bytes = 0;
  for (const TensorInfo& output : survey_.outputs) output_bytes += output.bytes;
  if (settings_.bind_outputs)
    request_.bound_output_bytes = std::min<uint64_t>(output_bytes, kMaxBytes);
}

Inference BoardModel::run_steps(const InputSteps& steps) {
  BoardResult result =
      result_of(ask_firmware(settings_, request_with(0), payload(), steps), steps.size(), 0);
  return {std::move(result.outputs), result.reply.bytes_moved};
}

BoardResult BoardModel::measure(const std::vector<Bytes>& inputs) const {
  const size_t entries = profile_entries(survey_);
  BoardResult result =
      result_of(ask_firmware(settings_, request_with(entries), payload(), {inputs}), 1, entries);
  if (result.reply.invoke.instructions == board::kNotCounted) {
    const std::string why = why_no_plugin(build_runner(settings_), "counter");
    if (!why.empty()) {
      refuse(
          "instructions on {} are counted by a QEMU plug-in, which is not available: {}\n"
          "'tarn run' works without it",
          settings_.target, why);
    }
    refuse("one inference takes more instructions than {} can count", settings_.target);
  }
  return result;
}

BoardResult BoardModel::measure_with_cycles(const std::vector<Bytes>& inputs) const {
  const size_t entries = profile_entries(survey_);
  TracedReply traced = ask_traced_firmware(settings_, request_with(entries), payload(), {inputs});
  BoardResult result = result_of(std::move(traced.reply), 1, entries);
  result.why_no_cycles = traced.why_no_trace;
  try {
    if (traced.trace) result.cycles = estimate_cycles(*traced.trace, entries);
  } catch (const Refusal& refusal) {
    result.why_no_cycles = refusal.what();
  }
  return result;
}

board::Request BoardModel::request_with(uint32_t profile_entries) const {
  board::Request request = request_;
  request.arena_bytes = settings_.firmware_arena_bytes.value_or(survey_.sizes.arena_bytes);
  request.profile_entries = profile_entries;
  return request;
}

BoardResult BoardModel::result_of(Bytes reply, size_t step_count, uint32_t profile_entries) const {
  ReplyReader reader(std::move(reply));
  BoardResult result{{}, std::vector<Bytes>(survey_.outputs.size()), {"instructions", {}}};
  for (size_t step = 0; step < step_count; ++step) {
    result.reply = reader.take<board::Reply>();
    if (result.reply.message_bytes != 0) {
      const Bytes message = reader.take(result.reply.message_bytes);
      const std::string where = fmt::format("{} on {}", settings_.model_path, settings_.target);
      if (result.reply.invoke.instructions != 0) {
        fail_inference(where, step, step_count, span_of(message));
      }
      const bool plans_differ = result.reply.arena_bytes > survey_.sizes.arena_bytes;
      refuse("{}: {}{}", where, span_of(message),
             plans_differ ? "\nif the sources have changed, rebuild this command too" : "");
    }
    for (size_t i = 0; i < survey_.outputs.size(); ++i) {
      const Bytes output = reader.take(survey_.outputs[i].bytes);
      result.outputs[i].insert(result.outputs[i].end(), output.begin(), output.end());
    }
  }
  std::vector<uint64_t>& costs = result.profile.costs;
  while (costs.size() < profile_entries) costs.push_back(reader.take<uint64_t>());
  return result;
}

}  // namespace tarn::cli
