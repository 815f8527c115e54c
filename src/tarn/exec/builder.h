// Turns a model's operators into a program's steps: checks the graph, infers shapes, prepares.
#pragma once

#include "tarn/inspect.h"
#include "tarn/ops/operator.h"
#include "tarn/plan/program.h"

namespace tarn {

struct TensorState {
  enum class Stage : uint8_t { kUnwritten, kWritten, kFailed };

  Source source;
  int32_t writer = -1;  // The operator, if one writes it.
  Stage stage = Stage::kUnwritten;
};

// The builder's room to work in.
struct BuildSpace {
  Span<TensorState> tensors;
  Span<Shape> shapes;    // Of each operator's output.
  uint8_t* params_slot;  // kMaxParamsBytes
  Range params;          // The offsets from the Program that parameters may take.
};

TensorInfo info_of(const StoredTensor& tensor);

class Builder {
 public:
  // Problems go to `log`, one to a line.
  Builder(Model& model, Program& program, const BuildSpace& space, const Backend& backend,
          Allowance allowance, const Inspector& inspector, Text& log)
      : model_(model),
        program_(program),
        space_(space),
        backend_(backend),
        allowance_(allowance),
        inspector_(inspector),
        log_(log),
        params_end_(space.params.begin) {}

  // Carries on past an operator that fails, to report the others too.
  Status build();

  // It may be past the room for parameters, which then weren't kept.
  int64_t params_end() const { return params_end_; }

 private:
  void add_input(int32_t index, Text& why);
  void add_operator(int32_t index, Text& why);
  void add_output(int32_t index, Text& why);

  Code read_input(int32_t tensor_index, StoredTensor* tensor, Source* source, Text& why);
  Code read_operands(const StoredOperator& stored, const Operator& definition, Operation& op,
                     Source* sources, Text& why);
  Code prepare(int32_t index, const StoredOperator& stored, Text& why);
  Source add_step(int32_t index, const Operation& op, const Source* sources);

  // Records a problem, and returns the log for its text.
  Text& problem(Code code);

  Model& model_;
  Program& program_;
  BuildSpace space_;
  const Backend& backend_;
  Allowance allowance_;
  const Inspector& inspector_;
  Text& log_;
  int64_t params_end_;
  Code first_problem_ = Code::kOk;
  bool follows_failure_ = false;  // The current operator reads the output of one that failed.
};

}  // namespace tarn
