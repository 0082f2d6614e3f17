clcapture_library(clc_spirv clc_frontend_text SPIRV-Tools-diff SPIRV-Tools-opt)
clcapture_helper(clcapture-spirv main.cpp)
target_link_libraries(clcapture-spirv PRIVATE clc_spirv)
set_target_properties(clcapture-spirv PROPERTIES CLCAPTURE_SHARED_RUNTIME ON INSTALL_RPATH_USE_LINK_PATH ON)
