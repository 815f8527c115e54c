// Takes a model's inputs, operators and outputs into a GraphBuilder, and lists all that is wrong
// with them.
#pragma once

#include "tarn/compiler/operators/operator.h"
#include "tarn/compiler/plan_report.h"
#include "tarn/compiler/repertoire.h"

namespace tarn {

class Importer {
 public:
  // Problems go to `log`, one to a line. The inspector may be null.
  Importer(GraphBuilder& graph, Program& program, const Options& options,
           const Repertoire& repertoire, Budget budget, const PlanInspector* inspector, Text& log)
      : graph_(graph),
        model_(graph.model()),
        program_(program),
        options_(options),
        repertoire_(repertoire),
        budget_(budget),
        inspector_(inspector),
        log_(log) {}

  // Carries on past an operator that fails, to report the others too. It stops early if the
  // builder has a shortage, or the model passes a limit.
  Status build();

  // Whether the model is so slow without kept tables that even the smallest plan should have them.
  bool misses_tables() const { return missed_work_ > 0; }

 private:
  const Features& features() const { return *repertoire_.features; }
  bool must_stop() const;
  bool is_initializing() const { return kHasSubgraphs && graph_.first_initial_step >= 0; }
  // Calls one of the next three, with room for the cause of a problem.
  void with_cause(void (Importer::*add)(int32_t, Text&), int32_t index);
  void add_input(int32_t index, Text& why);
  void add_operator(int32_t index, Text& why);
  void add_output(int32_t index, Text& why);

  // Those of the main subgraph and all that it calls. While initialising, only CALL_ONCE.
  void add_operators();
  Code apply_given_shape(int32_t index, Tensor* input, Text& why);
  Code keep_between_inferences(int32_t index, Tensor* output, Text& why);
  bool is_shape_arithmetic(const StoredOperator& stored) const;
  Status prepare(const StoredOperator& stored, Text& why);
  void report(const Operation& op) const;
  void set_port(int32_t port, const Tensor& tensor);

  // Records a problem, and returns the log for its text.
  Text& problem(Code code);

  GraphBuilder& graph_;
  Model& model_;
  Program& program_;
  const Options& options_;
  const Repertoire& repertoire_;
  Budget budget_;
  const PlanInspector* inspector_;
  Text& log_;
  int64_t missed_work_ = 0;
  int32_t operand_count_ = 0;
  // The first input with free axes that was given no shape, until a problem has been blamed on it.
  int32_t unshaped_input_ = -1;
  Code first_problem_ = Code::kOk;
};

}  // namespace tarn
