// Asks the emulated runner for a survey, where the host has no back end to plan with.
#include "engine/firmware.h"
#include "engine/reply_reader.h"
#include "engine/survey.h"

namespace tarn::cli {
namespace {

template <class Report>
Report take_report(ReplyReader& reader, const board::RecordHeader& header, Survey& survey) {
  if (header.bytes != sizeof(Report)) {
    refuse("the firmware's reports are not this command's: rebuild it, on a 64-bit machine");
  }
  auto report = reader.take<Report>();
  board::for_each_text(report, [&](const char*& text) {
    text = survey.texts.emplace_back(std::make_shared<std::string>(reader.take_text()))->c_str();
  });
  return report;
}

}  // namespace

Survey survey_on_board(const Bytes& model, const Settings& settings) {
  board::Request request = request_for(settings);
  request.survey = true;
  request.arena_bytes = std::min<size_t>(settings.budget(), kMaxBytes);
  Settings with_runner = settings;
  with_runner.firmware_path.clear();
  with_runner.timeout_seconds = std::max(settings.timeout_seconds, Settings{}.timeout_seconds);
  ReplyReader reader(ask_firmware(with_runner, request, model, {{}}));

  for (Survey survey;;) {
    const auto header = reader.take<board::RecordHeader>();
    switch (header.record) {
      case board::Record::kInput:
        survey.inputs.push_back(take_report<TensorInfo>(reader, header, survey));
        break;
      case board::Record::kOutput:
        survey.outputs.push_back(take_report<TensorInfo>(reader, header, survey));
        break;
      case board::Record::kOperator:
        survey.add(take_report<OperatorReport>(reader, header, survey));
        break;
      case board::Record::kOperand:
        survey.add(take_report<OperandReport>(reader, header, survey));
        break;
      case board::Record::kStep:
        survey.steps.push_back(take_report<StepReport>(reader, header, survey));
        break;
      case board::Record::kRefusal:
        require({Code::kUnsupported, take_report<board::Refusal>(reader, header, survey).message},
                settings);
        break;
      case board::Record::kSummary:
        const auto summary = take_report<board::Summary>(reader, header, survey);
        survey.sizes = summary.sizes;
        survey.backend = summary.backend;
        return survey;
    }
  }
}

}  // namespace tarn::cli
