CPU := -mcpu=hs38
include boards/linux/arc.mk
