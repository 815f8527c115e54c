add_library(tarn_aot STATIC collector.cc compile.cc flash_budget.cc image.cc make_image.cc)
target_include_directories(tarn_aot PUBLIC ..)
target_link_libraries(tarn_aot PUBLIC tarn::tarn)
target_compile_options(tarn_aot PRIVATE -O1)
