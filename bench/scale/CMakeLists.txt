add_executable(bench_growth EXCLUDE_FROM_ALL growth.c)
target_link_libraries(bench_growth PRIVATE throng_stand)
target_include_directories(bench_growth PRIVATE ${PROJECT_BINARY_DIR}/generated/scale)
add_dependencies(bench_growth scale)
