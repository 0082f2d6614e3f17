clcapture_library(clc_common Threads::Threads nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
                  FOLDERS base opencl values terminal)
set_source_files_properties(base/installation.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLCAPTURE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(base/fmt_runtime.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# xxHash picks its instructions when it is compiled, so each set gets a translation unit.
set_source_files_properties(base/hash.cpp PROPERTIES COMPILE_OPTIONS -O2)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(base/hash_avx2.cpp PROPERTIES COMPILE_OPTIONS "-O2;-mavx2")
  # GCC 12 warns about its own AVX-512 header (GCC bug 105593).
  set_source_files_properties(base/hash_avx512.cpp PROPERTIES COMPILE_OPTIONS
                              "-O2;-mavx512f;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
endif()
