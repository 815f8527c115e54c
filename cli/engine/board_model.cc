#include "engine/board_model.h"

#include "engine/firmware.h"
#include "engine/reply_reader.h"

namespace tarn::cli {

BoardModel::BoardModel(Settings settings)
    : settings_(std::move(settings)),
      request_(request_for(settings_)),
      model_(read_model(settings_)),
      survey_(survey_model(model_, settings_)) {}

Inference BoardModel::run(const std::vector<Bytes>& inputs) {
  BoardResult result = exchange(inputs, 0);
  return {std::move(result.outputs), result.reply.bytes_moved};
}

BoardResult BoardModel::measure(const std::vector<Bytes>& inputs) const {
  BoardResult result = exchange(inputs, profile_entries(survey_));
  if (result.reply.invoke.instructions == board::kTooManyToCount) {
    refuse("one inference takes more instructions than {} can count", settings_.target);
  }
  return result;
}

BoardResult BoardModel::exchange(const std::vector<Bytes>& inputs, uint32_t profile_entries) const {
  board::Request request = request_;
  request.arena_bytes = settings_.firmware_arena_bytes.value_or(survey_.sizes.arena_bytes);
  request.profile_entries = profile_entries;

  ReplyReader reader(ask_firmware(settings_, request, model_, inputs));
  BoardResult result{reader.take<board::Reply>(), {}, {"instructions", {}}};
  if (result.reply.message_bytes != 0) {
    const Bytes message = reader.take(result.reply.message_bytes);
    const bool plans_differ = result.reply.arena_bytes > survey_.sizes.arena_bytes;
    const std::string text =
        fmt::format("{} on {}: {}{}", settings_.model_path, settings_.target, span_of(message),
                    plans_differ ? "\nif the sources have changed, rebuild this command too" : "");
    if (result.reply.invoke.instructions != 0) throw FailedInference(text);
    throw Refusal(text);
  }
  for (const TensorInfo& output : survey_.outputs) {
    result.outputs.push_back(reader.take(output.bytes));
  }
  std::vector<uint64_t>& costs = result.profile.costs;
  while (costs.size() < profile_entries) costs.push_back(reader.take<uint64_t>());
  return result;
}

}  // namespace tarn::cli
