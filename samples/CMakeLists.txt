foreach(sample vector_add matrix_multiply reduction out_of_bounds)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE OpenCL::OpenCL)
endforeach()

# The tutorial's application, which is installed.
add_executable(clcapture-sample denoise.cpp)
target_link_libraries(clcapture-sample PRIVATE OpenCL::OpenCL)
clcapture_embed(clcapture-sample denoise_source denoise.cl)
