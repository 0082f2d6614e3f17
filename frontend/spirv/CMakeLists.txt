clcapture_library(clc_spirv clc_frontend_text $<IF:$<TARGET_EXISTS:SPIRV-Tools-static>,SPIRV-Tools-static,SPIRV-Tools>)
clcapture_helper(clcapture-spirv main.cpp)
target_link_libraries(clcapture-spirv PRIVATE clc_spirv)
set_target_properties(clcapture-spirv PROPERTIES CLCAPTURE_SHARED_RUNTIME ON INSTALL_RPATH_USE_LINK_PATH ON)
