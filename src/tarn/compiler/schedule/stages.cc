#include "tarn/compiler/schedule/stages.h"

#include "tarn/compiler/memory/buffers.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

// Kernels may assume that they have something to compute.
bool has_work(const Graph& graph, const Step& step) {
  for (int32_t value = step.first_output; value < step.first_output + step.output_count; ++value) {
    if (graph.nodes[value].row_bytes != 0) return true;
  }
  return kHasState && graph.instance.layout(step).updated_count != 0;
}

// Turns the steps that mark control flow into jumps.
class JumpWriter {
 public:
  explicit JumpWriter(Program& program)
      : program_(program), stages_(writable(program.stages()).data) {}

  void add(Control control, const Step& step) {
    switch (control) {
      case Control::kIf:
      case Control::kBreakUnless:
        open_[depth_++] = add_jump(step, kToBeSet);
        break;
      case Control::kElse: {
        const Index test = open_[depth_ - 1];
        open_[depth_ - 1] = add_jump(step, kToBeSet);
        land(test);
        break;
      }
      case Control::kEndIf:
        land(open_[--depth_]);
        break;
      case Control::kLoop:
        open_[depth_++] = program_.stage_count;
        break;
      case Control::kEndLoop:
        depth_ -= 2;
        add_jump(step, open_[depth_]);
        land(open_[depth_ + 1]);
        break;
      case Control::kReturnUnless:
        add_jump(step, kToBeSet);
        break;
      case Control::kInitialValues:
        land_returns();
        program_.inference_stage_count = program_.stage_count;
        has_initial_stages_ = true;
        break;
    }
  }

  void finish() {
    land_returns();
    if (!has_initial_stages_) program_.inference_stage_count = program_.stage_count;
  }

 private:
  static constexpr int32_t kToBeSet = -1;

  Index add_jump(const Step& step, int32_t target) {
    Stage& stage = stages_[program_.stage_count] = {};
    stage.target = target;
    if (step.input_count == 0) {
      stage.kind = StageKind::kJump;
      stage.first_step = static_cast<Index>(&step - program_.steps().data);
    } else {
      stage.kind = StageKind::kJumpIfFalse;
      stage.condition = static_cast<Index>(program_.inputs(step)[0].index());
    }
    return program_.stage_count++;
  }

  // Makes a jump go to the next stage that is written.
  void land(int32_t jump) { stages_[jump].target = program_.stage_count; }

  void land_returns() {
    for (int32_t index = 0; index < program_.stage_count; ++index) {
      const Stage& stage = stages_[index];
      if (stage.kind == StageKind::kJumpIfFalse && stage.target == kToBeSet) land(index);
    }
  }

  Program& program_;
  Stage* stages_;
  // The jumps that wait for a target, and the first stage of each open loop.
  Index open_[2 * kMaxNesting] = {};
  int32_t depth_ = 0;
  bool has_initial_stages_ = false;
};

}  // namespace

void write_stages(Graph& graph) {
  Program& program = graph.program;
  Stage* const stages = writable(program.stages()).data;
  program.stage_count = 0;
  JumpWriter jumps(program);
  for (int32_t first = 0; first < graph.steps.size;) {
    const Step& step = graph.steps[first];
    if (const Control* const control = graph.control(step)) {
      jumps.add(*control, step);
      ++first;
      continue;
    }
    const Range group = graph.group_at(step.first_output);
    Stage stage;
    stage.first_step = static_cast<Index>(first);
    stage.step_count = static_cast<uint8_t>(group.size());
    if (TARN_STREAMING && graph.nodes[group.begin].group_length != 0) {
      stage.kind = StageKind::kRows;
      if (graph.nodes[group.end - 1].accumulates) {
        stage.accumulators = step.scratch + shared_scratch_bytes(graph, group);
      }
    } else if (program.has_tilings() && program.tilings()[first].tile.rows != 0) {
      stage.kind = StageKind::kTiles;
    } else if (kHasState && graph.runs(step, kAppendKernel)) {
      stage.kind = StageKind::kAppend;
    }
    if (has_work(graph, step)) stages[program.stage_count++] = stage;
    first += group.size();
  }
  if (kHasState) jumps.finish();
}

}  // namespace tarn
