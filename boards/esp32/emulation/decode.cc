#include "esp32/emulation/decode.h"

#include "esp32/emulation/frame.h"
#include "esp32/emulation/pie_registers.h"

namespace tarn::board::emulation {
namespace {

uint32_t length_of(uint8_t first_byte) {
  const int format = first_byte & 15;
  if (format < 8) return 3;
  return format < 14 ? 2 : 4;
}

bool matches(const Instruction& instruction, uint32_t word) {
  if ((word & instruction.opcode) != instruction.opcode) return false;
  for (const Field* field : instruction.fields) {
    for (int bit = 0; field != nullptr && bit < field->bits; ++bit) {
      word &= ~(1U << field->places[bit]);
    }
  }
  return word == instruction.opcode;
}

const Instruction* find_in(const Instruction* list, uint32_t word) {
  for (; list->action != nullptr; ++list) {
    if (matches(*list, word)) return list;
  }
  return nullptr;
}

const Instruction* find(uint32_t word) {
  const Instruction* found = find_in(kCoreInstructions, word);
#if TARN_PIE
  if (found == nullptr) found = find_in(kPieInstructions, word);
#endif
  return found;
}

Operand operand_in(uint32_t word, const Field& field, uint32_t* constant) {
  uint32_t value = 0;
  for (int bit = 0; bit < field.bits; ++bit) value |= (word >> field.places[bit] & 1) << bit;
  if (field.kind == Field::kAddress) return {&frame.a[value]};
  if (field.kind == Field::kVector || field.kind == Field::kSecondResult) return {&pie.q[value]};
  const uint32_t count = 1U << field.bits;
  if (field.kind == Field::kSigned && value >= count / 2) value -= count;
  *constant = value * field.unit;
  return {constant};
}

}  // namespace

bool decode(uint32_t pc, Decoded* decoded) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(uintptr_t{pc});
  const uint32_t length = length_of(bytes[0]);
  uint32_t word = 0;
  for (uint32_t i = 0; i < length; ++i) word |= uint32_t{bytes[i]} << 8 * i;

  const Instruction* const instruction = find(word);
  if (instruction == nullptr) return false;
  decoded->pc = pc;
  decoded->next_pc = pc + length;
  decoded->action = instruction->action;
  for (int i = 0; i < kMaxOperands && instruction->fields[i] != nullptr; ++i) {
    decoded->operands[i] = operand_in(word, *instruction->fields[i], &decoded->constant);
  }
  return true;
}

}  // namespace tarn::board::emulation
