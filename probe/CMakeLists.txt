clcapture_library(clc_probe clc_frontend)

file(GLOB sources CONFIGURE_DEPENDS rewriter/*.cpp runtime/*.cpp sanitizer/*.cpp noise/*.cpp values/*.cpp counts/*.cpp
     helper/*.cpp)
clcapture_helper(clcapture-probe ${sources})
clcapture_embed(clcapture-probe opencl_types_header ${OPENCL_C_BASE_HEADER})
clcapture_embed(clcapture-probe opencl_functions_header ${OPENCL_C_HEADER})
clcapture_embed(clcapture-probe sanitizer_runtime runtime/inlining.cl runtime/records.h runtime/context.cl runtime/bounds.cl
                runtime/races.cl runtime/marks.cl runtime/barriers.cl runtime/arithmetic.cl runtime/footprint.cl)
clcapture_embed(clcapture-probe noise_runtime runtime/inlining.cl runtime/noise.h runtime/noise.cl)
clcapture_embed(clcapture-probe trail_runtime runtime/inlining.cl runtime/records.h runtime/trail.h runtime/trail.cl)
clcapture_embed(clcapture-probe counts_runtime runtime/inlining.cl runtime/counts.h runtime/counts.cl)
# So that an edit of the OpenCL C does not cost a compilation of clang's headers.
set_source_files_properties(runtime/text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(clcapture-probe SYSTEM PRIVATE ${LIBCLANG_INCLUDE_DIR} ${LLVM_INCLUDE_DIR})
target_link_libraries(clcapture-probe PRIVATE clc_frontend_text ${CLANG_CPP_LIBRARY} ${LLVM_LIBRARY})
set_target_properties(clcapture-probe PROPERTIES CLCAPTURE_SHARED_RUNTIME ON INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(clc_probe clcapture-probe)
