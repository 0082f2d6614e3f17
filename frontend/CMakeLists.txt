add_subdirectory(text)
add_subdirectory(helper)

clcapture_library(clc_frontend clc_frontend_text SPIRV-Tools-static)
add_dependencies(clc_frontend clcapture-frontend)
# An object of its own, so that the layer, which does not call it, links no SPIRV-Tools.
set_source_files_properties(spirv.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
