// From reset to the C library's start-up code, which fetches the arguments and calls main.
#include <stdint.h>
#include <stdlib.h>

extern char __stack[];
void _start(void);

static void on_reset(void) {
  *(volatile uint32_t*)0xE000ED88 |= 0xFU << 20;  // CPACR: turn on the FPU.
  __asm__ volatile("dsb; isb");
  _start();
}

static void on_fault(void) { _Exit(3); }

__attribute__((used, section(".vectors"))) static const struct {
  void* stack;
  void (*handlers[3])(void);  // Reset, NMI and HardFault.
} kVectors = {__stack, {on_reset, on_fault, on_fault}};
