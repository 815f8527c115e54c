/* The MPS2 AN386 board, whose loader puts each section where it runs. */
MEMORY {
  code (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  data (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    KEEP(*(.init))
    KEEP(*(.fini))
    *(.text .text.* .rodata .rodata.*)
  } > code
  .init_array : {
    __init_array_start = .;
    KEEP(*(.init_array*))
    __init_array_end = .;
  } > code
  .ARM.exidx : {
    __exidx_start = .;
    *(.ARM.exidx*)
    __exidx_end = .;
  } > code

  .data : { *(.data .data.*) } > data
  .bss : {
    __bss_start__ = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    __bss_end__ = .;
  } > data
  end = .;
  __end__ = .;
  __stack = ORIGIN(data) + LENGTH(data);
}
