#include "aot/make_image.h"

#include <algorithm>
#include <set>

#include "tarn/runtime/executor.h"

namespace tarn::aot {
namespace {

using Bytes = std::vector<uint8_t>;

// Appends at a multiple of `alignment`, and returns the offset.
int32_t append(Bytes& to, const void* data, size_t bytes, size_t alignment) {
  const size_t offset = round_up(to.size(), alignment);
  to.resize(offset + bytes);
  std::copy_n(static_cast<const uint8_t*>(data), bytes, to.data() + offset);
  return static_cast<int32_t>(offset);
}

template <class T>
int32_t append(Bytes& to, Span<const T> records) {
  return append(to, records.data, records.size * sizeof(T), alignof(Program));
}

Bytes tables_of(const Instance& instance, Step step) {
  Bytes tables(instance.layout(step).table_bytes);
  Instance into_tables = instance;
  into_tables.arena = tables.data();
  step.tables_space = Space::kArena;
  step.tables = 0;
  fill_tables(into_tables, step);
  return tables;
}

bool make_tables_constant(const Instance& instance, std::vector<Step>& steps, Image* image) {
  // Activations of one kind often have the same table.
  std::map<Bytes, int32_t> offsets;
  for (Step& step : steps) {
    if (step.table_filler == kNoDispatchId) continue;
    const size_t bytes = instance.layout(step).table_bytes;
    if (image->constants.size() + image->constant_alignment + bytes > kMaxBytes) return false;
    const auto [entry, is_new] = offsets.emplace(tables_of(instance, step), 0);
    if (is_new) {
      entry->second =
          append(image->constants, entry->first.data(), bytes, image->constant_alignment);
    }
    step.tables = entry->second;
    step.tables_space = Space::kConstant;
    step.table_filler = kNoDispatchId;
  }
  return true;
}

// Keeps each kernel with the micro-kernels that follow it, up to where the next kernel or filler
// is.
void copy_kernels(const Instance& instance, int32_t entry_count, const Collector& collector,
                  std::vector<Step>& steps, Image* image) {
  std::set<int32_t> starts{entry_count};
  for (const Step& step : instance.program->steps()) {
    starts.insert({step.kernel, std::min<int32_t>(step.table_filler, entry_count)});
  }
  // Passes leave the entries of the steps that they removed.
  for (int32_t i = 0; i < entry_count; ++i) {
    if (number_of(instance.dispatch[i]).number >= 0) starts.insert(i);
  }
  std::map<DispatchId, DispatchId> new_ids;
  for (Step& step : steps) {
    const auto [id, is_new] = new_ids.emplace(step.kernel, image->dispatch.size());
    for (int32_t i = step.kernel; is_new && i < *starts.upper_bound(step.kernel); ++i) {
      image->host_dispatch.push_back(instance.dispatch[i]);
      image->dispatch.push_back(collector.describe(instance.dispatch[i]));
    }
    step.kernel = id->second;
  }
}

Bytes pack_program(const Program& program, size_t program_bytes, const std::vector<Step>& steps) {
  Bytes bytes(sizeof(Program));
  Program header = program;
  append(bytes, program.ports());
  append(bytes, program.splits());
  header.values_offset = append(bytes, program.values());
  header.steps_offset = append(bytes, program.steps());
  header.stages_offset = append(bytes, program.stages());
  header.tilings_offset = program.has_tilings() ? append(bytes, program.tilings()) : 0;
  header.variables_offset = append(bytes, program.variables());
  store(bytes.data(), 0, header);
  if (steps.empty()) return bytes;

  int32_t begin = INT32_MAX;
  for (const Step& step : steps) {
    begin = std::min(begin, (step.params - step.input_count * kBytes<Source>)&~7);
  }
  const int32_t shift = append(bytes, program.at(begin), program_bytes - begin, 8) - begin;
  for (size_t i = 0; i < steps.size(); ++i) {
    Step step = steps[i];
    step.params += shift;
    store(bytes.data() + header.steps_offset, static_cast<int32_t>(i), step);
  }
  return bytes;
}

// Weights that were repacked are not kept as they were, so their step is pointed at its tables.
void redirect_repacked_weights(size_t kept_bytes, Image* image) {
  const Program& program = image->header();
  for (const Step& step : program.steps()) {
    for (const Source& input : program.inputs(step)) {
      if (input.is_value() || static_cast<size_t>(input.constant_offset()) <= kept_bytes) continue;
      const_cast<Source&>(input) = Source::constant(step.tables);
    }
  }
}

}  // namespace

bool make_image(Instance& instance, const PlanReport& report, const Collector& collector,
                Image* image) {
  const Program& program = *instance.program;
  std::vector<Step> steps(program.steps().begin(), program.steps().end());
  image->constants = collector.kept();
  if (!make_tables_constant(instance, steps, image)) return false;
  copy_kernels(instance, report.dispatch_entries, collector, steps, image);
  image->program = pack_program(program, report.program_bytes, steps);
  redirect_repacked_weights(collector.kept_bytes(), image);

  MemoryNeeds& needs = image->needs;
  needs.constant_bytes = static_cast<int32_t>(image->constants.size());
  needs.persistent_bytes =
      static_cast<int32_t>(report.record_bytes + report.table_bytes + report.state_bytes);
  needs.arena_bytes = static_cast<int32_t>(report.arena_bytes) - needs.persistent_bytes;
  needs.arena_alignment = report.alignment;
  needs.worker_count = program.worker_count();
  if (const FastMemory* const fast = instance.fast_memory()) {
    std::copy_n(fast->bank_bytes, kMaxFastBanks, needs.bank_bytes);
  }
  return true;
}

}  // namespace tarn::aot
