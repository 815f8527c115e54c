// Start-up for RV32 in machine mode.
  .option arch, +zicsr
  .global reset, semihost, read_counter

  .section .vectors, "ax"
reset:
  la sp, stack_top
  la t0, on_exception
  csrw mtvec, t0
#ifdef __riscv_vector
  li t0, 1 << 9  // mstatus.VS: turn on the vector unit.
  csrs mstatus, t0
#endif
  csrsi mie, 8  // A software interrupt ends a wfi. None is ever taken.
  csrr a0, mhartid
  bnez a0, 1f
  call firmware_main
  call board_exit
1:
  slli t0, a0, 14
  la sp, worker_stacks
  add sp, sp, t0
  call serve_as_worker

  .balign 4
on_exception:
  la sp, stack_top
  csrr a0, mepc
  csrr a1, mcause
  call report_exception

  // A carry between the two halves would need a retry, whose cost would vary. So the high half is
  // read on both sides, and the low half's top bit picks the one that goes with it.
read_counter:
  csrr a2, minstreth
  csrr a0, minstret
  csrr a1, minstreth
  srai a3, a0, 31
  xor a2, a2, a1
  and a2, a2, a3
  xor a1, a1, a2
  ret

  // The emulator looks for exactly these three instructions, uncompressed and in one page.
  .balign 16
  .option norvc
semihost:
  slli zero, zero, 0x1F
  ebreak
  srai zero, zero, 7
  ret

  .bss
  .balign 16
worker_stacks:
  .space 15 << 14
