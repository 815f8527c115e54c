/* The layout on every bare-metal board. Each target's .mk file gives the addresses.
   The emulator loads each section where it runs and clears the rest, so start-up copies nothing. */
ENTRY(reset)

PROVIDE(vectors_begin = code_begin);
PROVIDE(code_bytes = 1M);

SECTIONS {
  . = vectors_begin;
  .vectors : { KEEP(*(.vectors)) }
  . = MAX(., code_begin);
  /* The Xtensa's C library can only call 512 KiB away, so Tarn must not lie between it and the board's
     own functions. */
  .text : {
    EXCLUDE_FILE(*libtarn.a:*) *(.literal .text .literal.* .text.*)
    *(.literal .text .literal.* .text.*)
  }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .ARM.exidx : { *(.ARM.exidx*) }
  ASSERT(. <= code_begin + code_bytes, "the code does not fit the board")

  /* The stack comes first, so that it can't grow into the data. */
  . = data_begin;
  .stack (NOLOAD) : { . += 64K; }
  stack_top = .;
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
  ASSERT(. <= data_begin + 512K, "the data does not fit the board")

  .init_array : { KEEP(*(.init_array* .ctors*)) }
  ASSERT(SIZEOF(.init_array) == 0, "nothing runs static constructors")
  /DISCARD/ : { *(.eh_frame .note.*) }
}
