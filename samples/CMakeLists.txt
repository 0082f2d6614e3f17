foreach(sample vector_add matrix_multiply reduction out_of_bounds)
  add_executable(${sample} ${sample}.cpp)
  target_link_libraries(${sample} PRIVATE OpenCL::OpenCL)
endforeach()
