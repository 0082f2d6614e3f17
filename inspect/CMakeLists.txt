clcapture_library(clc_inspect clc_frontend clc_format)
file(GLOB parts CONFIGURE_DEPENDS model/*.cpp profile/*.cpp)
target_sources(clc_inspect PRIVATE ${parts})

add_executable(clinspect main.cpp)
target_link_libraries(clinspect PRIVATE clc_inspect CLI11::CLI11)
