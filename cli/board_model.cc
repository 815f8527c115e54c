#include "board_model.h"

#include <cstring>

#include "firmware.h"

namespace tarn::cli {
namespace {

class ReplyReader {
 public:
  explicit ReplyReader(Bytes bytes) : bytes_(std::move(bytes)) {}

  Bytes take(size_t count) {
    if (count > bytes_.size() - at_) refuse("the firmware's reply is cut short");
    at_ += count;
    return {bytes_.data() + at_ - count, bytes_.data() + at_};
  }

  template <class T>
  T take() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

 private:
  Bytes bytes_;
  size_t at_ = 0;
};

Bytes encode(board::Request request, const Bytes& model, const std::vector<Bytes>& inputs) {
  Bytes file(sizeof request);
  file.insert(file.end(), model.begin(), model.end());
  for (const Bytes& input : inputs) file.insert(file.end(), input.begin(), input.end());
  if (file.size() > kMaxBytes) refuse("the model and its inputs are too large for any board");
  request.model_bytes = model.size();
  request.input_bytes = file.size() - model.size() - sizeof request;
  std::memcpy(file.data(), &request, sizeof request);
  return file;
}

}  // namespace

BoardModel::BoardModel(const Settings& settings)
    : settings_(settings),
      options_(settings.options()),
      model_(read_model(settings)),
      survey_(survey_model(model_, settings)) {}

BoardResult BoardModel::run_and_profile(const std::vector<Bytes>& inputs) const {
  return exchange(inputs, survey_.operators.empty() ? 1 : survey_.operators.back().index + 2);
}

BoardResult BoardModel::exchange(const std::vector<Bytes>& inputs, uint32_t profile_entries) const {
  board::Request request;
  request.arena_bytes = settings_.firmware_arena_bytes.value_or(survey_.sizes.arena_bytes);
  for (int32_t bank = 0; bank < kMaxFastBanks; ++bank) {
    request.fast_bank_bytes[bank] = options_.fast_memory[bank].bytes;
  }
  request.profile_entries = profile_entries;
  request.plan = options_.plan;
  request.portable = settings_.backend == name_of(portable_backend());
  request.row_fed = options_.row_fed;

  ReplyReader reader(ask_firmware(settings_, encode(request, model_, inputs)));
  BoardResult result{reader.take<board::Reply>(), {}, {}};
  if (result.reply.message_bytes != 0) {
    const Bytes message = reader.take(result.reply.message_bytes);
    refuse("{} on {}: {}", settings_.model_path, settings_.target,
           std::string(message.begin(), message.end()));
  }
  for (const TensorInfo& output : survey_.outputs) {
    result.outputs.push_back(reader.take(output.bytes));
  }
  while (result.profile.size() < profile_entries) result.profile.push_back(reader.take<uint64_t>());
  return result;
}

}  // namespace tarn::cli
