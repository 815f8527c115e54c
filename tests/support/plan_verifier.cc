#include "support/plan_verifier.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

#include "tarn/kernels/movement/join.h"
#include "tarn/runtime/row_walk.h"

namespace tarn::test {
namespace {

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

// Some bytes of a space. Each bound buffer counts as a space of its own.
struct Place {
  int32_t space;
  int64_t begin;
  int64_t bytes;
};

// The byte `offset` of something, and those after it. Values are things 0 and up.
struct Contents {
  int64_t thing;
  int64_t offset = 0;
};
constexpr int64_t kGarbage = -1;
constexpr int64_t kAccumulators = -2;
constexpr int64_t kWorkersScratch = -3;
constexpr int64_t tables_of(int32_t step) { return -4 - step; }

class Memories {
 public:
  void write(const Place& place, const Contents& contents) {
    if (place.bytes == 0) return;
    Pieces& pieces = spaces_[place.space];
    const int64_t end = place.begin + place.bytes;
    const Piece after = piece_at(pieces, end);
    pieces.erase(pieces.lower_bound(place.begin), pieces.lower_bound(end));
    pieces[place.begin] = {contents.thing, contents.offset - place.begin};
    pieces[end] = after;
  }

  bool holds(const Place& place, const Contents& contents) {
    if (place.bytes == 0) return true;
    const Pieces& pieces = spaces_[place.space];
    const Piece wanted{contents.thing, contents.offset - place.begin};
    bool all = piece_at(pieces, place.begin) == wanted;
    for (auto next = pieces.upper_bound(place.begin);
         all && next != pieces.end() && next->first < place.begin + place.bytes; ++next) {
      all = next->second == wanted;
    }
    return all;
  }

 private:
  // A thing, and what to add to an address to get the offset within it.
  using Piece = std::pair<int64_t, int64_t>;
  using Pieces = std::map<int64_t, Piece>;  // Each reaches to the start of the next.

  static Piece piece_at(const Pieces& pieces, int64_t address) {
    const auto next = pieces.upper_bound(address);
    return next == pieces.begin() ? Piece{kGarbage, 0} : std::prev(next)->second;
  }

  std::map<int32_t, Pieces> spaces_;
};

class Verifier {
 public:
  Verifier(Instance& instance, const SpaceSizes& sizes)
      : instance_(instance), program_(*instance.program), sizes_(sizes) {}

  void verify() {
    measure_values();
    for (int32_t value = 0; value < program_.value_count; ++value) {
      if (program_.values()[value].space == Space::kPersistent) set(value);
    }
    for (int32_t step = 0; step < program_.step_count; ++step) {
      if (program_.steps()[step].tables_space == Space::kPersistent) fill_tables(step);
    }
    const Memories loaded = memories_;
    const Span<const Stage> stages = program_.stages();
    const bool has_choices = std::any_of(stages.begin(), stages.end(), [](const Stage& stage) {
      return stage.kind == StageKind::kJumpIfFalse;
    });
    for (int32_t way = 0; way < (has_choices ? kWayCount : 1); ++way) {
      memories_ = loaded;
      verify_inference(static_cast<Way>(way));
    }
  }

  int32_t stage() const { return stage_; }

 private:
  static constexpr int32_t kFirstBoundSpace = 256;

  // How conditions come out. A branch in a loop goes one way and then the other.
  enum Way { kTrueFirst, kFalseFirst, kNoTurns, kWayCount };

  // It begins with a reset, which must leave the inputs alone.
  void verify_inference(Way way) {
    for (int32_t port = 0; port < program_.input_count; ++port) {
      if (port != 0 || !program_.has_feed_step) set(program_.ports()[port].source.index());
    }
    follow_stages(program_.initial_stages(), way);
    follow_stages(program_.inference_stages(), way);
    stage_ = -1;
    for (int32_t port = program_.input_count; port < program_.ports().size; ++port) {
      const Port& output = program_.ports()[port];
      read(output.source, 0, output.bytes());
    }
    for (const Variable& variable : program_.variables()) {
      read(Source::value(variable.value), 0, variable.room_bytes);
    }
  }

  struct Size {
    int64_t rows = 1;
    int64_t row_bytes = 0;
  };

  void measure_values() {
    value_sizes_.resize(program_.value_count);
    for (int32_t port = 0; port < program_.input_count; ++port) {
      const Port& input = program_.ports()[port];
      value_sizes_.at(input.source.index()) = {1, input.bytes()};
    }
    for (const Variable& variable : program_.variables()) {
      value_sizes_.at(variable.value) = {1, variable.room_bytes};
    }
    for (const Step& step : program_.steps()) {
      const Layout layout = instance_.layout(step);
      require(layout.input_count == step.input_count, "a step lacks its kernel's inputs");
      require(
          step.first_output >= 0 && step.first_output + step.output_count <= program_.value_count,
          "a step's output is no value");
      require(layout.operand_bytes != nullptr || step.output_count == 1,
              "a kernel with views has several outputs");
      for (int32_t i = 0; i < step.output_count; ++i) {
        const int64_t element_bytes = program_.values()[step.first_output + i].element_bytes;
        value_sizes_[step.first_output + i] =
            layout.operand_bytes != nullptr
                ? Size{1, layout.operand_bytes[step.input_count + i]}
                : Size{layout.output.rows, layout.output.row_elements() * element_bytes};
      }
    }
  }

  int64_t size_of(Space space, int32_t offset) const {
    if (space == Space::kArena) return sizes_.arena;
    if (space == Space::kPersistent) return sizes_.persistent;
    if (space == Space::kConstant) return sizes_.constant;
    if (space == Space::kBound) {
      require(offset >= 0 && offset < program_.ports().size && program_.is_bound(offset),
              "a value is bound to a port that isn't");
      return program_.ports()[offset].bytes();
    }
    const int32_t bank = static_cast<int32_t>(space) - static_cast<int32_t>(Space::kBank);
    require(program_.has_fast_memory() && bank < kMaxFastBanks, "a space doesn't exist");
    return instance_.fast_memory()->bank_bytes[bank];
  }

  Place place(Space space, int32_t offset, int64_t skipped, int64_t bytes) const {
    const bool bound = space == Space::kBound;
    const Place place{bound ? kFirstBoundSpace + offset : static_cast<int32_t>(space),
                      (bound ? 0 : offset) + skipped, bytes};
    require(bytes == 0 || (place.begin >= 0 && place.begin + bytes <= size_of(space, offset)),
            "an access leaves its space");
    return place;
  }

  // Calls visit(Place, Contents) for the bytes `begin` to `end` of a value.
  template <class Visit>
  void for_each_piece(int32_t index, int64_t begin, int64_t end, Visit visit) const {
    require(index >= 0 && index < program_.value_count, "an operand is no value");
    const Value& value = program_.values()[index];
    const Size& size = value_sizes_[index];
    require(end <= size.rows * size.row_bytes, "an access leaves its value");
    const int64_t held =
        (value.line_buffer_rows != 0 ? value.line_buffer_rows : size.rows) * size.row_bytes;
    while (begin < end) {
      const int64_t bytes = std::min(end - begin, held - begin % held);
      visit(place(value.space, value.offset, begin % held, bytes), Contents{index, begin});
      begin += bytes;
    }
  }

  void write(int32_t value, int64_t begin, int64_t end) {
    for_each_piece(value, begin, end, [&](const Place& at, const Contents& contents) {
      memories_.write(at, contents);
    });
  }

  void set(int32_t value) {
    write(value, 0, value_sizes_.at(value).rows * value_sizes_.at(value).row_bytes);
  }

  void read(Source source, int64_t begin, int64_t end) {
    if (!source.is_value()) {
      place(Space::kConstant, source.constant_offset(), begin, end - begin);
      return;
    }
    const int64_t skipped = source.view_offset();
    for_each_piece(source.index(), skipped + begin, skipped + end,
                   [&](const Place& at, const Contents& contents) {
                     require(memories_.holds(at, contents),
                             "a value is read that is overwritten or unwritten");
                   });
  }

  Place tables_place(const Step& step) const {
    return place(step.tables_space, step.tables, 0, instance_.layout(step).table_bytes);
  }

  Place workers_scratch(int32_t index, const Layout& layout) const {
    const Split split = program_.splits().size == 0 ? Split{} : program_.splits()[index];
    require(split.parts == 1 || layout.divisible, "a step is split that can't be");
    require(split.scratch % 8 == 0, "a worker's scratch isn't aligned");
    return place(split.scratch_space, split.scratch, 0,
                 int64_t{split.parts - 1} * Split::scratch_stride(layout.scratch_bytes));
  }

  void fill_tables(int32_t index) {
    const Step& step = program_.steps()[index];
    if (step.table_filler == kNoDispatchId) return;
    require(step.tables_space != Space::kConstant, "tables are written among the constants");
    memories_.write(tables_place(step), {tables_of(index)});
  }

  // An elementwise kernel may write each element just where it read it.
  bool is_replaced_in_place(const Step& step, const Layout& layout, Source input) const {
    if (!layout.elementwise || !input.is_value() || input.is_view()) return false;
    const Value& in = program_.values()[input.index()];
    const Value& out = program_.values()[step.first_output];
    const Size& in_size = value_sizes_[input.index()];
    const Size& out_size = value_sizes_[step.first_output];
    return in.space == out.space && in.offset == out.offset &&
           in.element_bytes == out.element_bytes &&
           in_size.rows * in_size.row_bytes == out_size.rows * out_size.row_bytes &&
           in.line_buffer_rows * in_size.row_bytes == out.line_buffer_rows * out_size.row_bytes;
  }

  void require_writable(Source source) const {
    require(source.is_value() && !source.is_view(), "a step updates a constant or a view");
    const Value& value = program_.values()[source.index()];
    require(value.space != Space::kConstant &&
                (value.space != Space::kBound || value.offset >= program_.input_count),
            "a step writes a constant or a bound input");
  }

  // A kernel's reads and writes may come in any order, so every write is taken to come first.
  // `read_bytes(input)` gives the part of an input that the call reads.
  template <class ReadBytes>
  void call(int32_t index, const Layout& layout, Range rows, ReadBytes read_bytes) {
    const Step& step = program_.steps()[index];
    const Span<const Source> inputs = program_.inputs(step);
    const auto read_inputs = [&](bool replaced) {
      for (int32_t i = 0; i < inputs.size; ++i) {
        if (is_replaced_in_place(step, layout, inputs[i]) != replaced) continue;
        const auto [begin, end] = read_bytes(i);
        read(inputs[i], begin, end);
      }
    };
    const Place scratch = place(step.scratch_space, step.scratch, 0, layout.scratch_bytes);
    require(scratch.bytes == 0 || scratch.begin % 8 == 0, "a scratch isn't aligned");
    memories_.write(scratch, {kGarbage});
    const Place more_scratch = workers_scratch(index, layout);
    memories_.write(more_scratch, {kWorkersScratch});
    for (int32_t i = inputs.size - layout.updated_count; i < inputs.size; ++i)
      require_writable(inputs[i]);
    read_inputs(true);
    for (int32_t value = step.first_output; value < step.first_output + step.output_count;
         ++value) {
      const Value& output = program_.values()[value];
      require_writable(Source::value(value));
      require(output.space == Space::kBound || output.offset % output.element_bytes == 0,
              "a value isn't aligned");
      const int64_t row_bytes = value_sizes_[value].row_bytes;
      write(value, rows.begin * row_bytes, rows.end * row_bytes);
    }
    read_inputs(false);
    require(memories_.holds(scratch, {kGarbage}), "an output overlaps the scratch");
    require(memories_.holds(more_scratch, {kWorkersScratch}),
            "an output overlaps a worker's scratch");
    const Place tables = tables_place(step);
    require(step.tables_space == Space::kConstant || memories_.holds(tables, {tables_of(index)}),
            "tables are overwritten or unfilled");
  }

  // A piece that lies where it belongs stays there. A step that continues a chain in place leaves
  // alone the bytes that later steps fill, where their pieces may be waiting.
  void join_runs(const Step& step) {
    const auto& p = *reinterpret_cast<const JoinParams*>(program_.at(step.params));
    const Span<const Source> inputs = program_.inputs(step);
    const Value& out = program_.values()[step.first_output];
    require_writable(Source::value(step.first_output));
    const auto span = [&](int32_t i) {
      const int32_t end = i == 0 ? p.spans[1].begin : p.spans[1].end;
      return std::pair{int64_t{p.spans[i].begin} * out.element_bytes,
                       int64_t{end} * out.element_bytes};
    };
    const auto is_there = [&](int32_t i) {
      if (!inputs[i].is_value() || out.space == Space::kBound) return false;
      const Value& in = program_.values()[inputs[i].index()];
      return in.space == out.space &&
             in.offset + inputs[i].view_offset() == out.offset + span(i).first;
    };
    const auto read_piece = [&](int32_t i) { read(inputs[i], 0, span(i).second - span(i).first); };
    // One value may be both pieces, and is then copied from where it stays.
    const int32_t first = is_there(0) && !p.continues ? 1 : 0;
    for (const int32_t i : {first, 1 - first}) {
      // Such a first input is copied whole, the part that is yet to be filled included.
      const bool spoils = i == 0 && p.continues && !is_there(0);
      if (spoils) write(step.first_output, 0, int64_t{p.width} * out.element_bytes);
      read_piece(i);
      write(step.first_output, span(i).first, span(i).second);
      if (!is_there(i)) read_piece(i);
    }
  }

  void run_layer(int32_t index) {
    const Step& step = program_.steps()[index];
    const Layout layout = instance_.layout(step);
    if (&instance_.kernel(step) == &kJoinKernel &&
        layout.output.count() == layout.output.channels) {
      return join_runs(step);
    }
    const auto rows = static_cast<int32_t>(value_sizes_[step.first_output].rows);
    call(index, layout, {0, rows}, [&](int32_t i) {
      return std::pair<int64_t, int64_t>{
          0, layout.operand_bytes != nullptr
                 ? layout.operand_bytes[i]
                 : int64_t{layout.inputs[i].count()} * step.input_bytes[i]};
    });
  }

  // An assignment to all of a value needs nothing of what that held.
  void run_append(int32_t index) {
    const Step& step = program_.steps()[index];
    const Layout layout = instance_.layout(step);
    const Span<const Source> inputs = program_.inputs(step);
    if (layout.inputs[0].count() < layout.inputs[1].count()) return run_layer(index);
    require_writable(inputs[1]);
    const int64_t bytes = int64_t{layout.inputs[0].count()} * step.input_bytes[0];
    read(inputs[0], 0, bytes);
    write(inputs[1].index(), 0, bytes);
    read(inputs[0], 0, bytes);
  }

  void run_tiles(int32_t index) {
    require(program_.has_fast_memory() && program_.has_tilings(), "there are tiles but no banks");
    const Tiling& tiling = program_.tilings()[index];
    const Layout layout = instance_.layout(program_.steps()[index]);
    require(tiling.tile.count() > 0 && layout.divisible, "a tiled step has no tiles");
    std::vector<Place> rooms;
    const Space bank = bank_space(program_.staging_bank);
    for (const Staging& staging : tiling.operands) {
      rooms.push_back(place(bank, staging.offset, 0, int64_t{staging.rows} * staging.row_stride));
    }
    if (tiling.reduction_extent < layout.reduction_extent) {
      rooms.push_back(place(bank, static_cast<int32_t>(tiling.accumulators), 0,
                            int64_t{tiling.tile.count()} * layout.accumulator_bytes));
    }
    // Each room gets contents of its own, which must all outlast the step.
    const auto contents = [](size_t room) {
      return Contents{kAccumulators, int64_t{1} << (32 + room)};
    };
    for (size_t i = 0; i < rooms.size(); ++i) memories_.write(rooms[i], contents(i));
    run_layer(index);
    for (size_t i = 0; i < rooms.size(); ++i) {
      require(memories_.holds(rooms[i], contents(i)), "a tile's room overlaps something");
    }
  }

  void run_rows(const Stage& stage) {
    const Span<const Step> steps{&program_.steps()[stage.first_step], stage.step_count};
    require(steps.size <= kMaxGroupSteps, "a group is too long");
    for (int32_t i = 0; i < steps.size; ++i) {
      require(instance_.layout(steps[i]).divisible && steps[i].band_rows > 0 &&
                  steps[i].first_output == steps[0].first_output + i,
              "a group has a step that can't go by rows");
    }
    RowWalk walk(instance_, steps, stage.accumulators != Stage::kNone);
    for (RowTask task; walk.next(&task);) {
      const Step& step = steps[task.member];
      const Layout& layout = task.layout;
      const bool accumulates = walk.accumulates(task.member);
      const Place accumulators =
          place(step.scratch_space, stage.accumulators, 0,
                accumulates ? int64_t{layout.output.row_elements()} * layout.accumulator_bytes : 0);
      if (task.work.reduction.begin == 0) memories_.write(accumulators, {kAccumulators});
      call(stage.first_step + task.member, layout, task.work.region.rows, [&](int32_t i) {
        const int64_t row_bytes =
            accumulates && i == 0 ? value_sizes_[program_.inputs(step)[0].index()].row_bytes
                                  : int64_t{layout.inputs[i].row_elements()} * step.input_bytes[i];
        const Range rows = walk.input_rows(task, i);
        // These rows count from the value's start, and `read` from the view's.
        const Source source = program_.inputs(step)[i];
        const int64_t skipped = source.is_view() ? source.view_offset() / row_bytes * row_bytes : 0;
        return std::pair{rows.begin * row_bytes - skipped, rows.end * row_bytes - skipped};
      });
      require(memories_.holds(accumulators, {kAccumulators}), "accumulators are overwritten");
    }
  }

  // The body of a loop runs twice, so that what it needs from one turn is seen to reach the next.
  bool is_taken(const Stage& stage, int32_t visit, Way way) {
    if (stage.kind == StageKind::kJump) return true;
    read(Source::value(stage.condition), 0, 1);
    const Stage& before_target = program_.stages()[max(stage.target - 1, int32_t{0})];
    const bool ends_loop = before_target.kind == StageKind::kJump && before_target.target <= stage_;
    if (ends_loop) return way == kNoTurns || visit % 3 == 2;
    return (visit + way) % 2 == 1;
  }

  void follow_stages(Range range, Way way) {
    const Span<const Stage> stages = program_.stages();
    std::vector<int32_t> visits(stages.size);
    for (stage_ = range.begin; stage_ < range.end;) {
      const Stage& stage = stages[stage_];
      require(visits[stage_] < 4 << kMaxNesting, "a loop has no way out");
      const int32_t visit = visits[stage_]++;
      if (stage.kind >= StageKind::kJump) {
        require(stage.target >= range.begin && stage.target <= range.end,
                "a jump leaves the program");
        stage_ = is_taken(stage, visit, way) ? stage.target : stage_ + 1;
        continue;
      }
      require(stage.first_step >= 0 && stage.step_count > 0 &&
                  stage.first_step + stage.step_count <= program_.step_count,
              "a stage has steps that don't exist");
      for (int32_t i = 0; i < stage.step_count && !program_.keeps_tables; ++i) {
        const int32_t step = stage.first_step + i;
        if (program_.steps()[step].tables_space != Space::kPersistent) fill_tables(step);
      }
      if (stage.kind == StageKind::kLayer || stage.kind == StageKind::kSplit)
        run_layer(stage.first_step);
      if (stage.kind == StageKind::kAppend) run_append(stage.first_step);
      if (stage.kind == StageKind::kTiles) run_tiles(stage.first_step);
      if (stage.kind == StageKind::kRows) run_rows(stage);
      ++stage_;
    }
  }

  Instance& instance_;
  const Program& program_;
  SpaceSizes sizes_;
  std::vector<Size> value_sizes_;
  Memories memories_;
  int32_t stage_ = -1;
};

}  // namespace

std::string verify_plan(Instance& instance, const SpaceSizes& sizes) {
  Verifier verifier(instance, sizes);
  try {
    verifier.verify();
  } catch (const std::exception& fault) {
    const int32_t stage = verifier.stage();
    return fault.what() + (stage < 0 ? std::string() : ", in stage " + std::to_string(stage));
  }
  return "";
}

std::string verify_plan(Instance& instance, const PlanReport& report, size_t model_bytes) {
  return verify_plan(instance, {static_cast<int64_t>(report.buffer_bytes),
                                static_cast<int64_t>(report.record_bytes + report.table_bytes +
                                                     report.state_bytes),
                                static_cast<int64_t>(model_bytes)});
}

std::string verify_plan(const aot::Image& image) {
  const MemoryNeeds& needs = image.needs;
  std::vector<uint64_t> persistent(needs.persistent_bytes / 8);
  Instance& instance = *reinterpret_cast<Instance*>(persistent.data()) = {};
  instance.program = &image.header();
  instance.dispatch = image.host_dispatch.data();
  if (FastMemory* const fast = instance.fast_memory()) {
    std::copy_n(needs.bank_bytes, kMaxFastBanks, fast->bank_bytes);
  }
  return verify_plan(instance, {needs.arena_bytes - (needs.arena_alignment - 1),
                                needs.persistent_bytes, needs.constant_bytes});
}

}  // namespace tarn::test
