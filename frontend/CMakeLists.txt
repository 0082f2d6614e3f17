add_subdirectory(text)
add_subdirectory(helper)

clcapture_library(clc_frontend clc_frontend_text clc_format SPIRV-Tools-static)
add_dependencies(clc_frontend clcapture-frontend)
# Objects of their own, so that the layer, which calls neither, links no SPIRV-Tools.
set_source_files_properties(launch_types.cpp spirv.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
