// `tarn bench --target`: instructions and stack on an emulated board.
#include <nlohmann/json.hpp>

#include "board_model.h"
#include "commands.h"
#include "inputs.h"
#include "table.h"

namespace tarn::cli {
namespace {

// The operators, after a stand-in for the feeding of rows if there is any.
std::vector<OperatorReport> profiled_operators(const Survey& survey, const Settings& settings) {
  std::vector<OperatorReport> operators = survey.operators;
  if (settings.row_fed)
    operators.insert(operators.begin(), {-1, "(fed rows)", -1, survey.inputs[0]});
  return operators;
}

void print_json(const Survey& survey, const BoardResult& result, const Settings& settings) {
  using Json = nlohmann::ordered_json;
  const board::Reply& reply = result.reply;
  Json json{{"instructions", reply.invoke.instructions},
            {"load_instructions", reply.load.instructions},
            {"target", settings.target},
            {"backend", std::string(reply.backend)},
            {"arena_bytes", reply.arena_bytes},
            {"stack_bytes", reply.invoke.stack_bytes},
            {"load_stack_bytes", reply.load.stack_bytes},
            {"bytes_moved", reply.bytes_moved},
            {"profile", Json::array()}};
  for (const OperatorReport& op : profiled_operators(survey, settings)) {
    json["profile"].push_back({{"index", op.index},
                               {"name", op.name},
                               {"instructions", result.profile.at(op.index + 1)},
                               {"method", op.method},
                               {"backend", op.backend},
                               {"reason", op.reason}});
  }
  fmt::print("{}\n", json.dump(2));
}

void print_text(const Survey& survey, const BoardResult& result, const Settings& settings) {
  uint64_t total = 0;
  for (const uint64_t instructions : result.profile) total += instructions;
  std::vector<std::vector<std::string>> rows{
      {"#", "operator", "output", "kernel", "instructions", "share"}};
  for (const OperatorReport& op : profiled_operators(survey, settings)) {
    const uint64_t instructions = result.profile.at(op.index + 1);
    rows.push_back({op.index < 0 ? "" : std::to_string(op.index), op.name, describe(op.output),
                    describe_kernel(op), fmt::format("{:>12}", instructions),
                    fmt::format("{:4.1f}%", total == 0 ? 0.0 : 100.0 * instructions / total)});
  }
  print_table(rows);
  print_fallbacks(survey);

  const board::Reply& reply = result.reply;
  fmt::print("\n{} instructions per inference on an emulated {}, and {} to load\n",
             reply.invoke.instructions, settings.target, reply.load.instructions);
  fmt::print("back end {}, arena {} bytes, stack {} bytes to run and {} to load\n",
             std::string(reply.backend), reply.arena_bytes, reply.invoke.stack_bytes,
             reply.load.stack_bytes);
  if (!settings.fast_memory.empty()) {
    fmt::print("moved {} bytes to and from fast memory\n", reply.bytes_moved);
  }
}

}  // namespace

void bench_board_command(const Settings& settings) {
  const BoardModel model(settings);
  const BoardResult result = model.run_and_profile(random_inputs(model.survey().inputs));
  if (result.reply.invoke.instructions == board::kTooManyToCount) {
    refuse("one inference takes more instructions than {} can count", settings.target);
  }
  (settings.json ? print_json : print_text)(model.survey(), result, settings);
}

}  // namespace tarn::cli
