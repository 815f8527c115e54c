#include "models/deployment.h"

#include <cstring>
#include <sstream>

#include "reference/evaluate.h"
#include "support/plan_verifier.h"
#include "support/random_tensors.h"
#include "tarn/api/inspect_plan.h"

namespace tarn::test {
namespace {

ref::Graph with_new_inputs(ref::Graph graph, Random& random) {
  for (const int input : graph.inputs) {
    ref::Tensor& tensor = graph.tensors[input];
    tensor = uniform_tensor(tensor, tensor.shape, random);
  }
  return graph;
}

std::vector<Memory> make_banks(const Settings& settings, std::deque<GuardedBuffer>& banks,
                               Random& random) {
  std::vector<Memory> memories;
  memories.reserve(settings.bank_bytes.size());
  for (const size_t bytes : settings.bank_bytes) {
    memories.push_back(banks.emplace_back(bytes, random).memory());
  }
  return memories;
}

size_t row_bytes_of(const ref::Tensor& tensor) {
  const ref::Shape& shape = tensor.shape;
  const int row_axes = shape.size() >= 4 ? 2 : shape.empty() ? 0 : 1;
  return ref::count_of({shape.end() - row_axes, shape.end()}) * ref::facts_of(tensor.type).bytes;
}

}  // namespace

Sample::Sample(ref::Graph graph) {
  ref::evaluate(graph);
  for (const int input : graph.inputs) inputs.push_back(graph.tensors[input]);
  for (const int output : graph.outputs) outputs.emplace_back(graph.tensors[output]);
}

Sample::Sample(const ref::Graph& graph, Random& random) : Sample(with_new_inputs(graph, random)) {}

std::string Settings::description() const {
  constexpr const char* kPlans[] = {"a budget", "the speed plan", "the memory plan"};
  constexpr const char* kCopying[] = {"memcpy", "eager DMA", "late DMA", "poisoning DMA"};
  std::ostringstream text;
  text << kPlans[static_cast<int>(plan)] << " on "
       << name_of(backend != nullptr ? *backend : fastest_backend()) << (row_fed ? ", row-fed" : "")
       << (bind_inputs ? ", bound inputs" : "") << (bind_outputs ? ", bound outputs" : "")
       << (compiled ? ", compiled" : "") << (compiled && small_code ? " small" : "")
       << (skips_passes ? " without passes" : "");
  if (workers > 1) text << ", " << workers << " workers";
  if (!bank_bytes.empty()) {
    text << ", banks " << ref::to_string({bank_bytes.begin(), bank_bytes.end()}) << ", "
         << kCopying[static_cast<int>(copying)] << ", cache line " << cache_line_bytes
         << ", slower by " << slow_memory_cycles;
  }
  return text.str();
}

Deployment::Deployment(const Bytes& model, const Settings& settings, Random& random)
    : settings_(settings),
      random_(random),
      model_bytes_(model),
      model_(model, random),
      dma_(settings.copying, make_banks(settings, banks_, random), settings.cache_line_bytes,
           random),
      workers_(settings.workers, settings.has_threads, random) {}

Options Deployment::options_for(Plan plan) {
  Options options;
  options.plan = plan;
  options.backend = settings_.backend;
  options.row_fed = settings_.row_fed;
  options.bind_inputs = settings_.bind_inputs;
  options.bind_outputs = settings_.bind_outputs;
  for (size_t i = 0; i < banks_.size(); ++i) options.fast_memory[i] = banks_[i].memory();
  options.workers = &workers_.workers();
  options.copy_engine = dma_.engine();
  options.cache_line_bytes = settings_.cache_line_bytes;
  options.slow_memory_cycles = settings_.slow_memory_cycles;
  return options;
}

aot::Compilation Deployment::compile(Plan plan, size_t budget) {
  aot::Request request{model_.data(), model_.size(), options_for(plan), budget,
                       settings_.small_code};
  request.skips_passes = settings_.skips_passes;
  return aot::compile(request);
}

size_t Deployment::arena_bytes_for(Plan plan) {
  if (settings_.compiled) {
    const aot::Compilation compilation = compile(plan, SIZE_MAX);
    EXPECT_TRUE(succeeded(compilation.status()));
    return compilation.report.arena_bytes;
  }
  static Bytes roomy_arena(16 << 20);
  Interpreter probe;
  const Status status = probe.load(model_.data(), model_.size(), roomy_arena.data(),
                                   roomy_arena.size(), options_for(plan));
  EXPECT_TRUE(succeeded(status));
  return status.ok() ? probe.arena_bytes() : 0;
}

void Deployment::verify_loaded_plan(size_t arena_bytes) {
  static Bytes workspace(16 << 20);
  PlanInspector inspector;
  inspector.context = this;
  inspector.on_program = [](void* self, Instance& instance, const PlanReport& report) {
    EXPECT_EQ(verify_plan(instance, report, static_cast<Deployment*>(self)->model_.size()), "");
  };
  PlanReport report;
  EXPECT_TRUE(
      succeeded(inspect_plan(model_.data(), model_.size(), {workspace.data(), workspace.size()},
                             arena_bytes, options_for(settings_.plan), &report, inspector)));
  EXPECT_EQ(report.arena_bytes, interpreter_.arena_bytes());
}

// The constants move to a place of their own, so that nothing can still be read from the model.
Status Deployment::load_compiled(size_t arena_bytes, Placement placement) {
  compilation_ = compile(settings_.plan, arena_bytes);
  compilation_.collector.reset();
  TARN_TRY(compilation_.status());
  const aot::Image& image = compilation_.image;
  EXPECT_EQ(verify_plan(image), "");
  compiled_ = image.on_host();
  compiled_.constants = constants_.emplace(image.constants, random_).data();
  // It must start at a multiple of 8, and state can have any size.
  const size_t own_bytes = image.needs.persistent_bytes;
  persistent_.emplace(own_bytes, Placement{round_up<size_t>(own_bytes, 8) - own_bytes, true},
                      random_);
  arena_.emplace(image.needs.arena_bytes, placement, random_);
  return compiled_.load(interpreter_, persistent_->memory(), arena_->memory(),
                        options_for(settings_.plan));
}

Status Deployment::load(size_t arena_bytes, Placement placement) {
  if (settings_.compiled) return load_compiled(arena_bytes, placement);
  arena_.emplace(arena_bytes, placement, random_);
  TARN_TRY(interpreter_.load(model_.data(), model_.size(), arena_->data(), arena_bytes,
                             options_for(settings_.plan)));
  verify_loaded_plan(arena_bytes);
  return {};
}

Status Deployment::load() {
  if (settings_.plan != Plan::kFastestThatFits) return load(arena_bytes_for(settings_.plan));
  const auto least = static_cast<double>(arena_bytes_for(Plan::kMemory));
  const auto most = static_cast<double>(arena_bytes_for(Plan::kSpeed));
  // Repacked weights can be most of the range, and the choice among fused groups is at its low end.
  const double share = random_.real(0, 1);
  return load(static_cast<size_t>(least + (most - least) * share * share));
}

Status Deployment::hand_in(const Sample& sample) {
  inputs_.clear();
  bound_outputs_.clear();
  for (size_t i = 0; i < sample.inputs.size(); ++i) {
    const GuardedBuffer& input = inputs_.emplace_back(encode(sample.inputs[i]), random_);
    if (i == 0 && settings_.row_fed) continue;
    TARN_TRY(settings_.bind_inputs ? interpreter_.bind_input<void>(i, input.data(), input.size())
                                   : interpreter_.set_input<void>(i, input.data(), input.size()));
  }
  for (size_t i = 0; i < sample.outputs.size() && settings_.bind_outputs; ++i) {
    const GuardedBuffer& output = bound_outputs_.emplace_back(sample.outputs[i].bytes(), random_);
    TARN_TRY(interpreter_.bind_output<void>(i, output.data(), output.size()));
  }
  return {};
}

bool Deployment::feed_row(int32_t row, void* to, size_t bytes) {
  EXPECT_FALSE(workers_.is_busy()) << "a worker asks for a row";
  if (row != rows_fed_++ || bytes != row_bytes_ || (row + 1) * bytes > inputs_[0].size()) {
    ADD_FAILURE() << "call " << rows_fed_ - 1 << " asks for " << bytes << " bytes of row " << row;
    return false;
  }
  if (row == refused_row_) return false;
  if (bytes > 0) std::memcpy(to, inputs_[0].data() + row * bytes, bytes);
  return true;
}

Status Deployment::infer(const Sample& sample, const std::function<bool()>& keep_going) {
  TARN_TRY(hand_in(sample));
  Callbacks callbacks;
  callbacks.context = this;
  keep_going_ = keep_going;
  if (keep_going) {
    callbacks.keep_going = [](void* self) {
      EXPECT_FALSE(static_cast<Deployment*>(self)->workers_.is_busy()) << "a worker calls back";
      return static_cast<Deployment*>(self)->keep_going_();
    };
  }
  if (settings_.row_fed) {
    rows_fed_ = 0;
    row_bytes_ = row_bytes_of(sample.inputs[0]);
    callbacks.feed_row = [](void* self, int32_t row, void* to, size_t bytes) {
      return static_cast<Deployment*>(self)->feed_row(row, to, bytes);
    };
  }
  const Status status = interpreter_.invoke(callbacks);
  EXPECT_TRUE(dma_.is_idle()) << "a copy outlives the inference";
  return status;
}

void Deployment::check_output(size_t index, Expectation& expected) const {
  const OutputTensor output = interpreter_.output(index);
  ASSERT_EQ(output.type, to_tarn(expected.tensor().type));
  ASSERT_EQ(dimensions_of(output.shape), expected.tensor().shape);
  ASSERT_EQ(output.bytes, expected.bytes());
  if (settings_.bind_outputs) {
    ASSERT_EQ(output.data, bound_outputs_[index].data());
  }
  const auto* data = static_cast<const uint8_t*>(output.data);
  ASSERT_TRUE(expected.is_met_by({data, data + output.bytes})) << "output " << index;
}

void Deployment::check_inputs_are_intact(const Sample& sample) const {
  ASSERT_TRUE(model_.contents() == model_bytes_) << "the model was changed";
  for (size_t i = 0; i < inputs_.size() && settings_.bind_inputs; ++i) {
    ASSERT_TRUE(inputs_[i].contents() == encode(sample.inputs[i])) << "input " << i << " changed";
  }
}

void Deployment::check(Sample& sample) {
  dma_.reset();
  ASSERT_EQ(interpreter_.input_count(), sample.inputs.size());
  ASSERT_EQ(interpreter_.output_count(), sample.outputs.size());
  ASSERT_TRUE(succeeded(infer(sample)));
  for (size_t i = 0; i < sample.outputs.size(); ++i) check_output(i, sample.outputs[i]);
  check_inputs_are_intact(sample);
  if (settings_.row_fed) {
    EXPECT_EQ(rows_fed_ * row_bytes_, inputs_[0].size()) << "not every row was asked for";
  }
  if (settings_.copying != Copying::kMemcpy) {
    EXPECT_EQ(interpreter_.bytes_moved(), dma_.bytes_copied());
  }
}

}  // namespace tarn::test
