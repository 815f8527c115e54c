// A plug-in for qemu-system-arm that counts which instruction follows which in the intervals
// that the firmware labels. cli/cycles turns those counts into cycles.
#include <cstdio>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "cycles/labels.h"
#include "cycles/trace_file.h"
#include "plugins/qemu.h"

namespace tarn::board {
namespace {

// FPGAIO's fast counter on the MPS2, which read_counter in cortex_m/start.S reads once.
constexpr uint64_t kCounterAddress = 0x40028018;

struct Edge;

// Instructions that always run together.
struct Block {
  uint64_t begin = 0;
  uint64_t end = 0;
  std::vector<Encoding> code;
  std::vector<Edge*> exits;
};

struct Edge {
  const Block* from;
  const Block* to;
  uint64_t count;  // In the interval that is running.
};

struct Interval {
  std::vector<std::pair<const Edge*, uint64_t>> edges;
  uint64_t extra_transfers = 0;
};

struct LabelTotals {
  std::map<const Edge*, uint64_t> edges;
  uint64_t extra_transfers = 0;
  uint64_t intervals = 0;
};

struct Recording {
  std::deque<Block> blocks;
  std::deque<Edge> edges;
  Block* previous = nullptr;
  // Of the interval that is running.
  std::vector<Edge*> edges_taken;
  uint64_t extra_transfers = 0;

  Interval last_interval;
  std::map<uint32_t, LabelTotals> labels;
};

// Never freed, because a static object would be destroyed before QEMU calls write_trace.
Recording* recording;

Edge& edge_between(Block& from, const Block& to) {
  for (Edge* edge : from.exits) {
    if (edge->to == &to) return *edge;
  }
  return *from.exits.emplace_back(&recording->edges.emplace_back(Edge{&from, &to, 0}));
}

void on_block_run(unsigned /*cpu*/, void* context) {
  Block* const block = static_cast<Block*>(context);
  Block* const previous = std::exchange(recording->previous, block);
  if (previous == nullptr) return;
  Edge& edge = edge_between(*previous, *block);
  if (edge.count++ == 0) recording->edges_taken.push_back(&edge);
}

void end_interval() {
  Interval& interval = recording->last_interval;
  interval.edges.clear();
  for (Edge* edge : recording->edges_taken) {
    interval.edges.emplace_back(edge, std::exchange(edge->count, 0));
  }
  recording->edges_taken.clear();
  interval.extra_transfers = std::exchange(recording->extra_transfers, 0);
}

void add_last_interval(LabelTotals& totals) {
  for (const auto& [edge, count] : recording->last_interval.edges) totals.edges[edge] += count;
  totals.extra_transfers += recording->last_interval.extra_transfers;
  ++totals.intervals;
}

void on_access(unsigned /*cpu*/, uint32_t access, uint64_t address, void* /*context*/) {
  if (address == kCounterAddress) {
    end_interval();
  } else if (address - kLabelsAddress < kLabelCount) {
    add_last_interval(recording->labels[address - kLabelsAddress]);
  } else if (address % 4 != 0) {
    // The bus splits a halfword at an odd address in two, and an unaligned word in two or three.
    const unsigned size_shift = qemu::qemu_plugin_mem_size_shift(access);
    if (size_shift == 1) recording->extra_transfers += address % 2;
    if (size_shift >= 2) recording->extra_transfers += 1 + address % 2;
  }
}

// qemu_plugin_insn_size won't do: near the end of a page, it counts a halfword that QEMU has only
// peeked at.
Encoding encoding_of(const qemu::Instruction* instruction) {
  const Encoding first = qemu::first_bytes_of(instruction, 2);
  return is_narrow(first) ? first : qemu::first_bytes_of(instruction, 4);
}

void on_block_translated(qemu::Block* translated) {
  Block& block = recording->blocks.emplace_back();
  block.begin = block.end = qemu::qemu_plugin_tb_vaddr(translated);
  block.code.resize(qemu::qemu_plugin_tb_n_insns(translated));
  for (size_t i = 0; i < block.code.size(); ++i) {
    qemu::Instruction* const instruction = qemu::qemu_plugin_tb_get_insn(translated, i);
    block.code[i] = encoding_of(instruction);
    block.end += is_narrow(block.code[i]) ? 2 : 4;
    qemu::on_each_access(instruction, on_access, nullptr);
  }
  qemu::on_each_run(translated, on_block_run, &block);
}

// Counting pairs makes the trace the same wherever QEMU happens to end a block.
std::vector<TracePair> pairs_of(const LabelTotals& totals) {
  std::map<std::pair<Encoding, Encoding>, uint64_t> counts;
  for (const auto& [edge, count] : totals.edges) {
    Encoding before = edge->from->end == edge->to->begin ? edge->from->code.back() : kTakenBranch;
    for (const Encoding instruction : edge->to->code) {
      counts[{before, instruction}] += count;
      before = instruction;
    }
  }
  std::vector<TracePair> pairs;
  pairs.reserve(counts.size());
  for (const auto& [pair, count] : counts) pairs.push_back({pair.first, pair.second, count});
  return pairs;
}

void write_trace() {
  std::FILE* const file = std::fopen(kTraceFile, "wb");
  if (file == nullptr) return;
  for (const auto& [label, totals] : recording->labels) {
    const std::vector<TracePair> pairs = pairs_of(totals);
    const TraceSection section{label, totals.intervals, totals.extra_transfers, pairs.size()};
    std::fwrite(&section, sizeof section, 1, file);
    std::fwrite(pairs.data(), sizeof(TracePair), pairs.size(), file);
  }
  // Part of a trace would pass for a cheaper inference.
  const bool failed = std::ferror(file) != 0;
  if (std::fclose(file) != 0 || failed) std::remove(kTraceFile);
}

}  // namespace
}  // namespace tarn::board

bool tarn::qemu::install(uint64_t id, const Info& /*info*/) {
  board::recording = new board::Recording;
  on_each_translation<board::on_block_translated>(id);
  on_exit<board::write_trace>(id);
  return true;
}
