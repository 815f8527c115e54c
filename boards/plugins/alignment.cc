// A plug-in that ends the firmware at an unaligned access which QEMU allows and silicon doesn't.
#include <cinttypes>
#include <cstdio>

#include "plugins/qemu.h"

namespace tarn::qemu {
namespace {

// QEMU itself checks LDRD, LDM, VLDR and their kin, but not Helium's loads and stores, whose
// elements must be aligned. They lie in the space of coprocessor loads and stores.
bool needs_checking_on_arm(uint32_t first_halfword) { return (first_halfword & 0xEE00) == 0xEC00; }

// A RISC-V core may trap on any unaligned access. To save time, this leaves out accesses to single
// bytes, and the short encodings that address the stack.
bool needs_checking_on_risc_v(uint32_t first_halfword) {
  const uint32_t width = first_halfword >> 12 & 7;
  switch (first_halfword & 0x7F) {
    case 0x03:  // Loads.
    case 0x23:  // Stores.
      return width % 4 != 0;
    case 0x07:  // The same for floats and vectors.
    case 0x27:
      return true;
    default:
      return first_halfword % 4 == 0;  // The quadrant of the other short loads and stores.
  }
}

void check_access(unsigned /*cpu*/, uint32_t access, uint64_t address, void* pc) {
  // These cores move at most a word at a time, so nothing needs more than a word's alignment.
  const uint64_t low_bits = ((1U << qemu_plugin_mem_size_shift(access)) - 1) & 3;
  if ((address & low_bits) == 0) return;
  std::fprintf(stderr,
               "fault: unaligned access at pc 0x%08" PRIxPTR ", with address 0x%08" PRIx64 "\n",
               reinterpret_cast<uintptr_t>(pc), address);
  _exit(1);
}

template <bool kNeedsChecking(uint32_t)>
void watch_block(Block* block) {
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    Instruction* const instruction = qemu_plugin_tb_get_insn(block, i);
    if (!kNeedsChecking(first_bytes_of(instruction, 2))) continue;
    on_each_access(instruction, check_access,
                   reinterpret_cast<void*>(qemu_plugin_insn_vaddr(instruction)));
  }
}

}  // namespace

bool install(uint64_t id, const Info& info) {
  if (std::strcmp(info.architecture, "arm") == 0) {
    on_each_translation<watch_block<needs_checking_on_arm>>(id);
  } else {
    on_each_translation<watch_block<needs_checking_on_risc_v>>(id);
  }
  return true;
}

}  // namespace tarn::qemu
