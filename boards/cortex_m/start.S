// Start-up for every Cortex-M target, in the instructions that a Cortex-M0 has.
  .syntax unified
  .thumb

  .section .vectors, "a"
  .word stack_top
  .word reset
  .rept 14
  .word on_exception
  .endr

  .text
  .global reset, semihost, read_counter

  .thumb_func
reset:
#if __ARM_ARCH == 6
  // The board's core is an M4. CCR.UNALIGN_TRP makes it as strict about alignment as an M0.
  ldr r0, =0xE000ED14
  movs r2, #8
#else
  // CPACR: turn on the FPU and Helium.
  ldr r0, =0xE000ED88
  ldr r2, =0x00F00000
#endif
  ldr r1, [r0]
  orrs r1, r2
  str r1, [r0]
  dsb
  isb
  bl firmware_main
  bl board_exit

  .thumb_func
on_exception:
  mov r0, sp
  ldr r1, =stack_top
  mov sp, r1
  bl report_exception

  .thumb_func
semihost:
  bkpt 0xAB
  bx lr

  // The low word is FPGAIO's fast counter, and the high word its 100 Hz one.
  .thumb_func
read_counter:
  ldr r2, =fpgaio
  ldr r0, [r2, #0x18]
  ldr r1, [r2, #0x14]
  bx lr

  .section .note.GNU-stack, "", %progbits
