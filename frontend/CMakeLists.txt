add_subdirectory(text)
add_subdirectory(helper)
add_subdirectory(spirv)

clcapture_library(clc_frontend clc_frontend_text)
add_dependencies(clc_frontend clcapture-frontend clcapture-spirv)
