# A plug-in needs the public header alone; the program that loads it supplies the functions.
add_library(rush MODULE rush.c)
target_include_directories(rush PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(rush PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(program rush)
