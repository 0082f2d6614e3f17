# Every child of the application loads it, so it is small, and opens the layer only when OpenCL is called.
add_library(clcapture_preload MODULE bindings.cpp entry_points.cpp libraries.cpp)
# In a folder of its own, which can go on LD_LIBRARY_PATH.
set_target_properties(clcapture_preload PROPERTIES OUTPUT_NAME clcapture-preload UNITY_BUILD OFF
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clcapture)
# Its dlsym must end in a jump, in any build: the C library looks at the return address.
target_compile_options(clcapture_preload PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all -fno-exceptions
                       -fno-threadsafe-statics)
target_link_options(clcapture_preload PRIVATE -fno-sanitize=all -Wl,--exclude-libs,ALL -Wl,-Bsymbolic)
target_link_libraries(clcapture_preload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
