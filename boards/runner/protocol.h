// The two files through which the tarn command talks to the runner firmware. Both sides are
// little-endian, and these records have one layout on all of them.
#pragma once

#include "common/board.h"
#include "common/measure.h"
#include "tarn/api/inspect_plan.h"
#include "tarn/base/basics.h"

namespace tarn::board {

// A Request, the extra outputs' tensor indices, the inputs' shapes, the signature's name, the
// model, then each step's inputs.
constexpr const char* kRequestFile = "request";
// For each step a Reply, and its outputs or else its message. Then, if all went well, the profile.
constexpr const char* kReplyFile = "reply";

struct Request {
  uint32_t model_bytes = 0;
  uint32_t input_bytes = 0;  // Of all one step's inputs.
  uint32_t arena_bytes = 0;
  uint32_t fast_bank_bytes[kMaxFastBanks] = {};
  // A uint64_t of instructions for feeding rows, then one for each operator. 0: no profile.
  uint32_t profile_entries = 0;
  uint32_t extra_output_count = 0;
  uint32_t bound_output_bytes = 0;  // Of all the outputs, if they are bound.
  uint32_t cache_line_bytes = 0;
  uint32_t slow_memory_cycles = kPsramCycles;
  uint32_t fork_cycles = 0;
  uint32_t step_count = 1;
  uint32_t max_iterations = 0;
  uint32_t input_shape_count = 0;
  uint32_t signature_bytes = 0;  // Without a terminator.
  Plan plan = Plan::kSpeed;
  bool portable = false;
  bool row_fed = false;
  bool survey = false;  // Only plan, within arena_bytes.
  bool bind_inputs = false;
  bool bind_outputs = false;
  bool compiled = false;  // The model is as compiled_model_file.h lays it out.
  uint8_t cores = 1;
};
static_assert(sizeof(Request) == 76);

struct Reply {
  Cost load;
  Cost invoke;
  uint64_t bytes_moved = 0;
  uint32_t arena_bytes = 0;    // What the interpreter says that it needs.
  uint32_t message_bytes = 0;  // Of the reason for a refusal. 0: all went well.
  char backend[16] = {};
};
static_assert(sizeof(Reply) == 64);

// The reply to a survey is a list of records, up to a kSummary or a kRefusal. Each is a header, a
// report as it lies in the board's memory, then the texts that the report points to. So only a
// board with the host's pointer size can be surveyed.
enum class Record : uint32_t { kInput, kOutput, kOperand, kOperator, kStep, kSummary, kRefusal };

struct RecordHeader {
  Record record;
  uint32_t bytes;
};

struct Summary {
  PlanReport sizes;
  const char* backend;
};

struct Refusal {
  const char* message;
};

// Calls visit(const char*&) for each text of a report.
template <class Report, class Visit>
void for_each_text(Report& report, Visit visit) {
  if constexpr (kSame<Report, TensorInfo>) visit(report.name);
  if constexpr (kSame<Report, OperandReport>) visit(report.tensor.name);
  if constexpr (kSame<Report, Summary>) visit(report.backend);
  if constexpr (kSame<Report, Refusal>) visit(report.message);
  if constexpr (kSame<Report, OperatorReport>) {
    visit(report.name);
    visit(report.output.name);
    visit(report.method);
    visit(report.backend);
    visit(report.reason);
  }
}

}  // namespace tarn::board
