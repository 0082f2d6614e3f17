add_subdirectory(options)
add_subdirectory(launcher)
add_subdirectory(preload)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp objects/*.cpp tracing/*.cpp snapshot/*.cpp chain/*.cpp host_calls/*.cpp
     launches/*.cpp changes/*.cpp hooks/*.cpp doors/*.cpp)
# Objects, so that the tests link the very code of the layer, and no entry point is dropped as unused.
add_library(clc_icd_layer OBJECT ${sources})
target_link_libraries(clc_icd_layer PUBLIC clc_options clc_launch)
# A launch passes through many small functions in many files, which one batch lets the compiler inline.
set_target_properties(clc_icd_layer PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(clc_icd_layer PRIVATE -fno-plt $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mprfchw>)

clcapture_helper(clcapture-signature signature/main.cpp)
target_link_libraries(clcapture-signature PRIVATE clc_launch)

add_library(clcapture_layer MODULE)
set_target_properties(clcapture_layer PROPERTIES OUTPUT_NAME clcapture
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(clcapture_layer PRIVATE clc_icd_layer)

# A loader closes a driver that reports no platform, which would leave the hooks dangling: hence nodelete.
target_link_options(clcapture_layer PRIVATE -Wl,-z,nodelete -Wl,--exclude-libs,ALL -Wl,-Bsymbolic
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT CLCAPTURE_SANITIZE)
  target_link_options(clcapture_layer PRIVATE -Wl,--no-undefined)
endif()
