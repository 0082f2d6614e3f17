add_library(wrapped_driver OBJECT wrapped_driver.cpp)
target_compile_options(wrapped_driver PRIVATE -O0)
