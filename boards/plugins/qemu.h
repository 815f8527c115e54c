// The parts of QEMU's plug-in interface that are used here, in the same form for each of its
// versions. Debian packages no header for it. A plug-in is one source file, which includes this and
// defines install().
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

// The script `compile` defines TARN_QEMU_RELEASE as 702 for QEMU 7.2, and so on. The versions of
// the interface that aren't named here changed nothing that is used.
#if TARN_QEMU_RELEASE < 900
#define TARN_QEMU_INTERFACE 1
#elif TARN_QEMU_RELEASE < 901
#define TARN_QEMU_INTERFACE 2  // Version 1 is refused from here on.
#elif TARN_QEMU_RELEASE < 1101
#define TARN_QEMU_INTERFACE 3  // An instruction's bytes are copied out.
#else
#define TARN_QEMU_INTERFACE 7  // Callbacks get a context at the end, and no id at the start.
#endif

#if TARN_QEMU_INTERFACE < 7
#define TARN_QEMU_PARAMETERS(...) uint64_t /*id*/, __VA_ARGS__
#define TARN_QEMU_CONTEXT(context)
#else
#define TARN_QEMU_PARAMETERS(...) __VA_ARGS__, void* /*context*/
#define TARN_QEMU_CONTEXT(context) , context
#endif

namespace tarn::qemu {

struct Block;
struct Instruction;

struct Info {
  const char* architecture;  // Such as "arm" or "riscv32".
};

using OnBlockRun = void(unsigned cpu, void* context);
using OnAccess = void(unsigned cpu, uint32_t access, uint64_t address, void* context);
using OnTranslation = void(TARN_QEMU_PARAMETERS(Block*));
using OnSystemCall = void(TARN_QEMU_PARAMETERS(unsigned cpu, int64_t number, uint64_t, uint64_t,
                                               uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                               uint64_t));

extern "C" {
size_t qemu_plugin_tb_n_insns(const Block* block);
uint64_t qemu_plugin_tb_vaddr(const Block* block);
Instruction* qemu_plugin_tb_get_insn(const Block* block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const Instruction* instruction);
#if TARN_QEMU_INTERFACE < 3
const void* qemu_plugin_insn_data(const Instruction* instruction);
#else
size_t qemu_plugin_insn_data(const Instruction* instruction, void* to, size_t bytes);
#endif
unsigned qemu_plugin_mem_size_shift(uint32_t access);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, OnTranslation* TARN_QEMU_CONTEXT(void*));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, OnSystemCall* TARN_QEMU_CONTEXT(void*));
void qemu_plugin_register_vcpu_tb_exec_cb(Block* block, OnBlockRun* call, int flags, void* context);
void qemu_plugin_register_vcpu_mem_cb(Instruction* instruction, OnAccess* call, int flags,
                                      int directions, void* context);
#if TARN_QEMU_INTERFACE < 7
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(uint64_t, void*), void* context);
#else
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(void*), void* context);
#endif
}

// The instruction's first `bytes` bytes, of which it must have that many, as a little-endian
// number.
inline uint32_t first_bytes_of(const Instruction* instruction, size_t bytes) {
  uint32_t encoding = 0;
#if TARN_QEMU_INTERFACE < 3
  std::memcpy(&encoding, qemu_plugin_insn_data(instruction), bytes);
#else
  qemu_plugin_insn_data(instruction, &encoding, bytes);
#endif
  return encoding;
}

template <void kCall(Block*)>
void on_each_translation(uint64_t id) {
  const auto call = [](TARN_QEMU_PARAMETERS(Block * block)) { kCall(block); };
  qemu_plugin_register_vcpu_tb_trans_cb(id, call TARN_QEMU_CONTEXT(nullptr));
}

template <void kCall(int64_t number, uint64_t first_argument)>
void on_each_system_call(uint64_t id) {
  const auto call = [](TARN_QEMU_PARAMETERS(unsigned, int64_t number, uint64_t first, uint64_t,
                                            uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                            uint64_t)) { kCall(number, first); };
  qemu_plugin_register_vcpu_syscall_cb(id, call TARN_QEMU_CONTEXT(nullptr));
}

template <void kCall()>
void on_exit(uint64_t id) {
  const auto call = [](auto... /*unused*/) { kCall(); };
  qemu_plugin_register_atexit_cb(id, call, nullptr);
}

inline void on_each_run(Block* block, OnBlockRun* call, void* context) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, call, /*flags=*/0, context);
}

inline void on_each_access(Instruction* instruction, OnAccess* call, void* context) {
  constexpr int kReadsAndWrites = 3;
  qemu_plugin_register_vcpu_mem_cb(instruction, call, /*flags=*/0, kReadsAndWrites, context);
}

// Registers the plug-in's callbacks. False if it can't work.
bool install(uint64_t id, const Info& info);

// NOLINTBEGIN(misc-definitions-in-headers): QEMU looks these up in each plug-in.
extern "C" {
int qemu_plugin_version = TARN_QEMU_INTERFACE;

int qemu_plugin_install(uint64_t id, const Info* info, int argc, char** /*argv*/) {
  // The script `compile` passes an argument when it only wants to know that QEMU gets this far.
  if (argc != 0) _exit(0);
  return install(id, *info) ? 0 : 1;
}
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace tarn::qemu
