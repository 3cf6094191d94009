# The tests find the bundle beside the program.
throng_bundle(${PROJECT_BINARY_DIR}/sdk.mjs ${PROJECT_SOURCE_DIR}/clients/typescript/index.ts OPTIONS --format=esm)
add_custom_target(sdk ALL DEPENDS ${PROJECT_BINARY_DIR}/sdk.mjs)

throng_script_test(sdk_vectors vectors.mjs)
throng_script_test(sdk_mutations mutations.mjs LABELS heavy)
throng_script_test(sdk_core core.mjs)
throng_script_test(sdk_client client.mjs)
