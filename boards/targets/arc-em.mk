CPU := -mcpu=em4_dmips
include boards/linux/arc.mk
