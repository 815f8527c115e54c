#include "tarn/runtime/state.h"

#include "tarn/base/bad_argument.h"
#include "tarn/kernels/sequence/variables.h"

namespace tarn {
namespace {

// Saved state is a Header, and then an Entry and the contents for each variable.
struct Header {
  char magic[4] = {'T', 'r', 'n', 'S'};
  int32_t version = 1;
  int32_t variable_count = 0;
};

struct Entry {
  uint32_t key[2];
  int32_t bytes;
};

// Where to write a variable's contents, in order. A ring is turned back to its start for that.
uint8_t* room_to_write(Instance& instance, const Variable& variable) {
  const Value& value = instance.program->values().data[variable.value];
  uint8_t* const room = instance.persistent(value.offset);
  if (value.is_ring()) set_oldest_slot(room, 0);
  memset(room, 0, variable.room_bytes - variable.bytes);
  return room + variable.room_bytes - variable.bytes;
}

void copy_contents(Instance& instance, const Variable& variable, uint8_t* to) {
  const Value& value = instance.program->values().data[variable.value];
  const uint8_t* const room = instance.persistent(value.offset);
  // The contents end where the oldest row begins, and may wrap around.
  const int32_t end =
      value.is_ring() ? oldest_slot(room) * (variable.room_bytes / value.line_buffer_rows) : 0;
  const int32_t wrapped = max(variable.bytes - end, int32_t{0});
  memcpy(to, room + variable.room_bytes - wrapped, wrapped);
  memcpy(to + wrapped, room + end - (variable.bytes - wrapped), variable.bytes - wrapped);
}

const Variable* find(const Program& program, const Entry& entry) {
  for (const Variable& variable : program.variables()) {
    if (memcmp(variable.key, entry.key, sizeof entry.key) == 0) return &variable;
  }
  return nullptr;
}

// Calls visit(variable, contents) for each entry that the program has a variable for. Others belong
// to another of the model's signatures.
template <class Visit>
Status for_each_entry(const Program& program, Span<const uint8_t> saved, Visit visit) {
  constexpr Status kCutShort = bad_argument("the saved state is cut short or damaged");
  const Header ours;
  if (saved.size < kBytes<Header>) return kCutShort;
  const auto header = load<Header>(saved.data);
  if (memcmp(header.magic, ours.magic, sizeof ours.magic) != 0) {
    return bad_argument("these bytes are not saved state");
  }
  if (header.version != ours.version) return bad_argument("the state was saved by a later Tarn");
  if (header.variable_count < 0 || header.variable_count > kMaxVariables) return kCutShort;
  int32_t offset = kBytes<Header>;
  bool is_ours = header.variable_count == 0 && program.variables().size == 0;
  for (int32_t i = 0; i < header.variable_count; ++i) {
    if (saved.size - offset < kBytes<Entry>) return kCutShort;
    const auto entry = load<Entry>(saved.data + offset);
    offset += kBytes<Entry>;
    if (entry.bytes < 0 || entry.bytes > saved.size - offset) return kCutShort;
    if (const Variable* const variable = find(program, entry)) {
      is_ours = variable->bytes == entry.bytes;
      if (!is_ours) break;
      visit(*variable, saved.data + offset);
    }
    offset += entry.bytes;
  }
  return is_ours ? Status{} : bad_argument("the state was saved from another model");
}

}  // namespace

void clear_variables(Instance& instance) {
  for (const Variable& variable : instance.program->variables()) {
    uint8_t* const contents = room_to_write(instance, variable);
    if (variable.initial < 0) {
      memset(contents, ~variable.initial, variable.bytes);
    } else if (kHasPacking && variable.packing == Packing::kFloat16) {
      unpack_float16(instance.constants + variable.initial, {0, variable.bytes / 4}, contents);
    } else {
      memcpy(contents, instance.constants + variable.initial, variable.bytes);
    }
  }
}

int32_t saved_state_bytes(const Program& program) {
  int32_t bytes = kBytes<Header>;
  for (const Variable& variable : program.variables()) bytes += kBytes<Entry> + variable.bytes;
  return bytes;
}

void save_state(Instance& instance, uint8_t* to) {
  Header header;
  header.variable_count = instance.program->variables().size;
  store(to, 0, header);
  to += kBytes<Header>;
  for (const Variable& variable : instance.program->variables()) {
    store(to, 0, Entry{{variable.key[0], variable.key[1]}, variable.bytes});
    copy_contents(instance, variable, to + kBytes<Entry>);
    to += kBytes<Entry> + variable.bytes;
  }
}

Status restore_state(Instance& instance, Span<const uint8_t> saved) {
  const Program& program = *instance.program;
  TARN_TRY(for_each_entry(program, saved, [](const Variable&, const uint8_t*) {}));
  return for_each_entry(program, saved, [&](const Variable& variable, const uint8_t* contents) {
    memcpy(room_to_write(instance, variable), contents, variable.bytes);
  });
}

}  // namespace tarn
