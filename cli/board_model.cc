#include "board_model.h"

#include "firmware.h"
#include "reply_reader.h"

namespace tarn::cli {

BoardModel::BoardModel(const Settings& settings)
    : settings_(settings),
      request_(request_for(settings)),
      model_(read_model(settings)),
      survey_(survey_model(model_, settings)) {}

BoardResult BoardModel::run_and_profile(const std::vector<Bytes>& inputs) const {
  return exchange(inputs, survey_.operators.empty() ? 1 : survey_.operators.back().index + 2);
}

BoardResult BoardModel::exchange(const std::vector<Bytes>& inputs, uint32_t profile_entries) const {
  board::Request request = request_;
  request.arena_bytes = settings_.firmware_arena_bytes.value_or(survey_.sizes.arena_bytes);
  request.profile_entries = profile_entries;

  ReplyReader reader(ask_firmware(settings_, request, model_, inputs));
  BoardResult result{reader.take<board::Reply>(), {}, {}};
  if (result.reply.message_bytes != 0) {
    const Bytes message = reader.take(result.reply.message_bytes);
    const bool plans_differ = result.reply.arena_bytes > survey_.sizes.arena_bytes;
    refuse("{} on {}: {}{}", settings_.model_path, settings_.target,
           std::string(message.begin(), message.end()),
           plans_differ ? "\nif the sources have changed, rebuild this command too" : "");
  }
  for (const TensorInfo& output : survey_.outputs) {
    result.outputs.push_back(reader.take(output.bytes));
  }
  while (result.profile.size() < profile_entries) result.profile.push_back(reader.take<uint64_t>());
  return result;
}

}  // namespace tarn::cli
