find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_program(FLATC flatc REQUIRED)

find_library(ZSTD_STATIC_LIBRARY libzstd.a REQUIRED)
find_library(ZLIB_STATIC_LIBRARY libz.a REQUIRED)

# Used as headers alone, so that nothing brings a shared C++ runtime into the layer.
find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
include_directories(SYSTEM ${OpenCL_INCLUDE_DIRS} ${FMT_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                    ${FLATBUFFERS_INCLUDE_DIR})

# Debian keeps each version of LLVM in a folder of its own.
set(CLCAPTURE_LLVM_ROOT "" CACHE PATH "Where libclang 15 or later is installed; by default, the newest")
file(GLOB llvm_roots LIST_DIRECTORIES true ${CMAKE_SYSROOT}/usr/lib/llvm-*)
list(SORT llvm_roots COMPARE NATURAL ORDER DESCENDING)
find_path(LIBCLANG_INCLUDE_DIR clang-c/Index.h HINTS ${CLCAPTURE_LLVM_ROOT} ${llvm_roots} PATH_SUFFIXES include REQUIRED)
cmake_path(GET LIBCLANG_INCLUDE_DIR PARENT_PATH llvm_root)
find_library(LIBCLANG_LIBRARY clang HINTS ${llvm_root}/lib REQUIRED)
# The rewriter needs the preprocessor's tokens and the casts that libclang hides, so it takes clang's C++ library.
find_path(LLVM_INCLUDE_DIR llvm/ADT/StringRef.h HINTS ${llvm_root}/include REQUIRED)
find_library(CLANG_CPP_LIBRARY clang-cpp HINTS ${llvm_root}/lib REQUIRED)
file(GLOB llvm_libraries ${llvm_root}/lib/libLLVM.so ${llvm_root}/lib/libLLVM-*.so)
list(TRANSFORM llvm_libraries REPLACE ".*/" "")
find_library(LLVM_LIBRARY NAMES ${llvm_libraries} LLVM HINTS ${llvm_root}/lib REQUIRED)
file(GLOB clang_headers ${llvm_root}/lib*/clang/*/include)
find_file(OPENCL_C_BASE_HEADER opencl-c-base.h HINTS ${clang_headers} REQUIRED)
find_file(OPENCL_C_HEADER opencl-c.h HINTS ${clang_headers} REQUIRED)

find_path(D3_DIR package.json PATH_SUFFIXES share/nodejs/d3 lib/node_modules/d3 DOC "The folder of d3, version 5" REQUIRED)

# The system's own or the environment's, since that is the one with NumPy, and not a version manager's.
find_program(Python3_EXECUTABLE python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin REQUIRED)
