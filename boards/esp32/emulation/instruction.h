// How an emulated instruction is described: its encoding, and the function that does its work.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace tarn::board::emulation {

constexpr int kMaxOperands = 5;

// Where an operand is in an instruction.
struct Field {
  enum Kind : uint8_t {
    kAddress,       // One of a0 to a15.
    kVector,        // One of q0 to q7.
    kSecondResult,  // The same, but it is written, so it can't also be the first operand.
    kSigned,
    kUnsigned
  };

  template <class... Places>
  constexpr Field(Kind what, uint8_t multiple, Places... at)
      : kind(what), unit(multiple), bits(sizeof...(at)), places{static_cast<uint8_t>(at)...} {}

  Kind kind;
  uint8_t unit;  // A constant is stored divided by this.
  uint8_t bits;
  uint8_t places[8];  // Each bit's place in the instruction, from the least.
};

// A register or a constant. It binds to whatever reference the instruction's function takes, so one
// function serves for both.
struct Operand {
  template <class T>
  operator T&() const {
    return *static_cast<T*>(place);
  }

  void* place;
};

using Action = void (*)(const Operand* operands);

struct Instruction {
  uint32_t opcode;  // The instruction as a little-endian number, with all its fields zero.
  Action action;
  const Field* fields[kMaxOperands];
};

template <class... Parameters>
constexpr size_t parameters_of(void (* /*function*/)(Parameters...)) {
  return sizeof...(Parameters);
}

// Passes a function as many operands as it takes. With everything inlined, no call can reach
// another file's copy of an inline function, which may use the very instruction that is emulated.
template <auto kFunction, class... Taken>
[[gnu::flatten]] void act(const Operand* next, Taken... taken) {
  if constexpr (sizeof...(taken) == parameters_of(kFunction)) {
    kFunction(taken...);
  } else {
    act<kFunction>(next + 1, taken..., *next);
  }
}

// Each list ends with an instruction that has no action.
extern const Instruction kCoreInstructions[];
extern const Instruction kPieInstructions[];

}  // namespace tarn::board::emulation
