# Add this folder to a project that has C enabled and the tarn::tarn target.
add_library(acme_backend STATIC acme_backend.cc acme_nn.c)
target_include_directories(acme_backend PUBLIC .)
target_link_libraries(acme_backend PUBLIC tarn::tarn)
