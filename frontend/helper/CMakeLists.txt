set(CLCAPTURE_LLVM_ROOT /usr/lib/llvm-15 CACHE PATH "Where libclang is installed")
file(GLOB clang_headers ${CLCAPTURE_LLVM_ROOT}/lib/clang/*/include)
find_library(LIBCLANG_LIBRARY clang HINTS ${CLCAPTURE_LLVM_ROOT}/lib REQUIRED)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${CLCAPTURE_LLVM_ROOT}/include REQUIRED)
find_file(OPENCL_C_BASE_HEADER opencl-c-base.h HINTS ${clang_headers} REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clcapture-frontend ${sources})
clcapture_embed(clcapture-frontend opencl_base_header ${OPENCL_C_BASE_HEADER})
target_include_directories(clcapture-frontend SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR})
target_link_libraries(clcapture-frontend PRIVATE clc_frontend_text ${LIBCLANG_LIBRARY})
if(CLCAPTURE_SANITIZE)
  target_compile_definitions(clcapture-frontend PRIVATE CLCAPTURE_SANITIZED)
else()
  # libclang brings the shared C++ runtime, which must not bind to parts of our static one.
  target_link_options(clcapture-frontend PRIVATE -Wl,--exclude-libs,ALL)
endif()
set_target_properties(clcapture-frontend PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/clcapture)
