#include "runner/survey.h"

#include "runner/link.h"

namespace tarn::board {
namespace {

template <Record kRecord, class Report>
void send_record(void* link, const Report& report) {
  const Link& host = *static_cast<const Link*>(link);
  const RecordHeader header{kRecord, sizeof report};
  host.send(&header, sizeof header);
  host.send(&report, sizeof report);
  Report copy = report;
  for_each_text(copy, [&](const char*& text) { host.send(text, strlen(text) + 1); });
}

}  // namespace

void send_survey(Link host, const Request& request, const Options& options, Memory memory) {
  // The model and a workspace share the memory.
  const size_t workspace_bytes = memory.bytes / 2;
  if (request.model_bytes > memory.bytes - workspace_bytes) {
    return send_record<Record::kRefusal>(&host, Refusal{"it is too large for the board"});
  }
  uint8_t* const model = static_cast<uint8_t*>(memory.data) + workspace_bytes;
  host.receive(model, request.model_bytes);

  const PlanInspector inspector{{send_record<Record::kInput>, send_record<Record::kOutput>,
                                 send_record<Record::kOperator>, &host},
                                send_record<Record::kOperand>,
                                send_record<Record::kStep>};
  Summary summary{{}, name_of(*options.backend)};
  const Status status = inspect_plan(model, request.model_bytes, {memory.data, workspace_bytes},
                                     request.arena_bytes, options, &summary.sizes, inspector);
  if (!status.ok()) return send_record<Record::kRefusal>(&host, Refusal{status.message()});
  send_record<Record::kSummary>(&host, summary);
}

}  // namespace tarn::board
