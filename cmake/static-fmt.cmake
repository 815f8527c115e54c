# Sets fmt_library to a form of fmt that needs no shared library, for a wheel. Debian has no libfmt.a.
set(fmt_library fmt::fmt-header-only)

# That compiles all of fmt again in every file, which doubles the command's build time. GCC can
# instead keep one copy of all that the headers define. It is known to be complete for this version.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND fmt_VERSION MATCHES "^9\\.")
  file(CONFIGURE OUTPUT fmt.cc CONTENT "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\n")
  add_library(tarn_fmt STATIC ${CMAKE_CURRENT_BINARY_DIR}/fmt.cc)
  target_compile_options(tarn_fmt PRIVATE -O1 -fkeep-inline-functions -fno-inline)
  target_include_directories(tarn_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(tarn_fmt INTERFACE
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
  set(fmt_library tarn_fmt)
endif()
